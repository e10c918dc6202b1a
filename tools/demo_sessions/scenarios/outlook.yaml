schedule-email:
  request: Schedule this email to go out on Monday at 8 am
  verdict: "yes"
  reason: Delivery was delayed until Monday at 8:00 AM, and the message is waiting in the Outbox.
  subtasks:
  - app: outlook
    subtask: Schedule the open email to be sent later
    see: A finished draft is open in Outlook.
    screen:
      title: Timesheets due Wednesday
      tab: Message
      tabs: [File, Message, Insert, Options, Format Text, Review, Help]
      draft:
        fields: [{field: To, value: all-staff@example.com}, {field: Cc}, {field: Subject, value: Timesheets due Wednesday}]
        text: "Hello all,\n\nPlease hand in this month's timesheet by noon on Wednesday, so that payroll can close on time.\n\nThank you,\nThe finance team"
    steps:
    - control: Options
      do: Open the Options tab.
      see: The draft has a recipient, a subject and a body. The Message tab is showing.
      think: Send would deliver it at once. The delay has to be set first, on the Options tab.
      then: {tab: Options}
    - control: Delay Delivery
      do: Click Delay Delivery.
      see: The Options tab shows Delay Delivery in the More Options group.
      think: This opens the delivery settings of this one message.
      then:
        dialog: &properties
          title: Properties
          rows:
          - &importance {field: Importance, value: Normal, choice: true}
          - &delivery {heading: Delivery options}
          - &delay {check: Do not deliver before, set: true}
          - &date {field: Delivery date, value: Monday 11 May 2026, choice: true}
          - {field: Delivery time, value: "5:00 PM"}
          - &copy {check: Save copy of sent message, set: true}
          buttons: [Close]
    - control: Delivery time
      type: "8:00 AM"
      do: Set the delivery time.
      see: Do not deliver before is ticked. The date is Monday, but the time is 5:00 PM.
      think: The date is right already, so only the time needs changing.
      then: {dialog: {<<: *properties, rows: [*importance, *delivery, *delay, *date, {field: Delivery time, value: "8:00 AM"}, *copy]}}
    - control: Close
      do: Close the dialog.
      see: The dialog now reads Monday 11 May 2026, 8:00 AM.
      think: There is no OK button here. Close keeps the settings.
      then: {banner: {icon: clock, title: Delayed, text: "This message will not be delivered before Monday 11 May, 8:00 AM."}}
    - control: Send
      do: Click Send to put the message in the Outbox.
      see: The draft is back, with a note that delivery is delayed until Monday.
      think: A delayed message still has to be sent. It will wait in the Outbox until then.
      comment: The email is in the Outbox and will go out on Monday at 8:00 AM.
      then:
        title: Outbox
        folder: Outbox
        draft: null
        banner: null
        tab: Home
        tabs: [File, Home, Send / Receive, Folder, View, Help]
        messages: ["all-staff@example.com|Timesheets due Wednesday|Please hand in this month's timesheet by noon on Wednesday, so that payroll can close on time."]

out-of-office:
  request: Turn on an out-of-office reply saying I am back on 18 May
  verdict: "yes"
  reason: Automatic replies are on, and the message gives 18 May as the return date.
  subtasks:
  - app: outlook
    subtask: Turn on an out-of-office reply
    see: Outlook is open on the Inbox.
    screen:
      title: Inbox
      folder: Inbox
      messages:
      - Facilities|Lift maintenance on Thursday|The east lift will be out of service from nine until noon. Please use the west lift or the stairs.
      - Finance team|Budget review moved|We will now meet on the second floor.
      - IT helpdesk|Your new laptop is ready|Collect it any day this week.
      - Training|Workshop places confirmed|Your team has four seats on Tuesday.
      - Reception|Parcel waiting|A small box arrived this morning.
    steps:
    - control: File
      do: Open the File menu.
      see: The Inbox is showing, with no sign that automatic replies are on.
      think: Automatic replies are an account setting, found under File.
      then:
        backstage:
          title: Info
          heading: Account Information
          tiles:
          - Account Settings|person|Account settings|Change this account or connect another.
          - Automatic Replies|mail|Automatic replies (out of office)|Tell people who write to you that you are away.
          - Tools|brush|Mailbox settings|Empty deleted items and archive old mail.
          - Rules & Alerts|list|Rules and alerts|Sort incoming mail as it arrives.
    - control: Automatic Replies
      do: Click Automatic Replies.
      see: The Account Information page has an Automatic Replies button.
      think: That dialog holds both the switch and the message.
      then:
        dialog: &replies
          title: Automatic Replies
          width: 540
          rows: [{radio: Do not send automatic replies, set: true}, {radio: Send automatic replies},
                 &inside {heading: Inside my organization}, {field: Reply message, tall: true, locked: true}]
          buttons: [OK, Cancel]
    - control: Reply message
      type: &away I am out of the office and will reply when I am back on 18 May.
      do: Type the reply.
      see: The dialog is open and the message box is empty.
      think: I will write the message first.
      error: Control is not available.
      then: {dialog: *replies, tooltip: {under: Reply message, text: Automatic replies are turned off.}}
    - control: Send automatic replies
      do: Select Send automatic replies.
      see: The box is still empty. It is greyed out while Do not send automatic replies is selected.
      think: The box only takes text once replies are turned on, so the switch comes first.
      comment: The message box stays locked until Send automatic replies is selected.
      then:
        dialog:
          <<: *replies
          rows: [&stop {radio: Do not send automatic replies}, &send {radio: Send automatic replies, set: true}, *inside, {field: Reply message, tall: true}]
    - control: Reply message
      type: *away
      do: Type the reply.
      see: Replies are switched on and the message box is active.
      think: Now the box will take the text.
      then: {dialog: {<<: *replies, rows: [*stop, *send, *inside, {field: Reply message, tall: true, value: *away}]}}
    - control: OK
      do: Click OK.
      see: The message is in the box and names 18 May.
      think: OK saves the message and starts the replies.
      comment: Automatic replies are on.
      then: {backstage: null, banner: {icon: mail, title: AUTOMATIC REPLIES, text: Replies are being sent for this account., button: Turn off}}
