rename-locked-file:
  request: Rename Forecast draft.xlsx to Forecast final.xlsx
  verdict: "no"
  reason: The file is still called Forecast draft.xlsx. It is open in Excel, so Windows refused the new name.
  subtasks:
  - app: explorer
    subtask: Rename a file in File Explorer
    see: File Explorer is open on the Plans folder.
    screen:
      title: Plans
      path: [Documents, Plans]
      files:
      - Annual goals.docx|2026-04-14 09:12|48
      - Floor plan.pdf|2026-03-02 16:40|1,204
      - Forecast draft.xlsx|2026-05-06 11:05|86
      - Hiring plan.xlsx|2026-04-28 14:31|37
      - Launch checklist.docx|2026-04-30 10:18|29
      - Risk register.xlsx|2026-04-21 15:47|52
      - Training calendar.pdf|2026-02-17 08:55|310
    steps:
    - control: Forecast draft.xlsx
      do: Select the file.
      see: The Plans folder holds seven files, one of them Forecast draft.xlsx.
      think: Rename stays greyed out until a file is selected.
      then: {selected: Forecast draft.xlsx}
    - control: Rename
      do: Click Rename.
      see: The file is selected and the toolbar buttons are active.
      think: Rename turns the name into a text box.
      then: {editing: true}
    - control: Name
      keys: ^aForecast final.xlsx{ENTER}
      do: Type the new name and press Enter.
      see: The file name is ready to edit.
      think: I will replace the whole name and keep the .xlsx ending.
      surprise: true
      then:
        editing: false
        dialog: &in-use
          title: File In Use
          rows:
          - {icon: warning, text: "The file cannot be renamed because it is open in Excel.\nClose the file and try again."}
          - {icon: sheet, text: "Forecast draft.xlsx\nExcel Worksheet, 86 KB"}
          buttons: [Try Again, Cancel]
    - control: Cancel
      do: Cancel the rename.
      see: A File In Use dialog says that the file is open in Excel.
      think: Trying again cannot work while Excel holds the file, and closing it could lose someone's edits. I will stop.
      status: FAIL
      comment: The file is open in another program (Excel), so it cannot be renamed. Close it there first.
      then: {}

zip-invoices:
  request: Put all the April invoices into one zip file
  subtasks:
  - app: explorer
    subtask: Compress all the files in the folder into one zip file
    see: File Explorer is open on the April invoices.
    screen:
      title: April
      path: [Documents, Invoices, April]
      files:
      - INV-0412 Cleaning.pdf|2026-04-02 09:20|112
      - INV-0413 Electricity.pdf|2026-04-06 13:02|98
      - INV-0414 Catering.pdf|2026-04-09 10:44|143
      - INV-0415 Courier.pdf|2026-04-14 16:15|76
      - INV-0416 Internet.pdf|2026-04-17 08:31|84
      - INV-0417 Stationery.pdf|2026-04-22 11:58|121
      - INV-0418 Window repair.pdf|2026-04-27 15:09|205
      - INV-0419 Water.pdf|2026-04-30 12:26|91
    steps:
    - control: Items View
      keys: ^a
      do: Select all the files.
      see: The April folder holds eight PDF invoices and nothing else.
      think: Every file belongs in the archive, so Ctrl+A selects just what I need.
      then: {selected: all}
    - control: See more
      do: Open the See more menu.
      see: All eight files are selected.
      think: The toolbar has no zip button. The command is behind the three dots.
      then: {menu: {under: See more, entries: [Undo|undo, Compress to ZIP file|zip, Add to Favorites|star, Copy path|link, Select all|table, Select none|window, Properties|list]}}
    - control: Compress to ZIP file
      do: Choose Compress to ZIP file.
      see: The menu lists Compress to ZIP file.
      think: This makes the archive in the same folder and keeps the originals.
      then: {added: ["INV-0412 Cleaning.zip|2026-05-04 09:41|868"], selected: INV-0412 Cleaning.zip, editing: true}
    - control: Name
      keys: ^aApril invoices.zip{ENTER}
      do: Name the archive and press Enter.
      see: A zip file has appeared, named after the first invoice and ready to rename.
      think: That name would mislead, so I will name it after the whole set.
      comment: The eight invoices are in April invoices.zip.
      then: {added: ["April invoices.zip|2026-05-04 09:41|868"], selected: April invoices.zip, editing: false}

bookmark-page:
  request: Add this page to my favorites bar
  verdict: "yes"
  reason: Travel expenses now appears on the favorites bar.
  subtasks:
  - app: edge
    subtask: Add the current page to the favorites bar
    see: Edge is showing a page of the staff handbook.
    screen:
      title: Travel expenses
      address: https://handbook.example.com/finance/travel
      favorites: [Staff portal, Room booking]
      lead: What you can claim when you travel for work, and how to be paid back.
      cards: {Meals per day: "45", Hotel per night: "160", Days to claim: "30"}
      sections:
        Before you go: Ask your manager to approve the trip. Take the train for journeys of under four hours.
        When you are back: Photograph each receipt and send the claim to expenses@example.com. Claims are paid with the next salary.
    steps:
    - control: Add this page to favorites
      do: Click the star in the address bar.
      see: The Travel expenses page is open and the star in the address bar is empty.
      think: The star adds the page and lets me choose where it goes.
      then:
        starred: true
        dialog: &added
          title: Favorite added
          under: Add this page to favorites
          width: 380
          rows: [&name {field: Name, value: Travel expenses}, {field: Folder, value: Other favorites, choice: true}]
          buttons: [Done, Remove]
    - control: Folder
      type: Favorites bar
      do: Set the folder to Favorites bar.
      see: The page was added to Other favorites.
      think: It must be on the bar instead. I will type the folder's name.
      error: The control does not accept text.
      then: {dialog: *added, tooltip: {under: Folder, text: Choose a folder from the list.}}
    - control: Folder
      do: Open the Folder list.
      see: The folder still reads Other favorites.
      think: Folder is a drop-down list and not a text box. I have to open it and pick.
      comment: The Folder box takes no typing, so I am choosing from its list.
      then: {dialog: *added, menu: {under: Folder, entries: [Favorites bar|star, Other favorites|folder, Choose another folder|more]}}
    - control: Favorites bar
      do: Choose Favorites bar.
      see: The list offers Favorites bar and Other favorites.
      think: Favorites bar is the row under the address bar.
      then: {dialog: {<<: *added, rows: [*name, {field: Folder, value: Favorites bar, choice: true}]}}
    - control: Done
      do: Click Done.
      see: The folder now reads Favorites bar.
      think: The name and the folder are both right.
      comment: The page is on the favorites bar.
      then: {favorites: [Staff portal, Room booking, Travel expenses]}

replace-text:
  generation: A
  request: Replace every "Room 2" with "Room 5" in the agenda
  verdict: "yes"
  reason: All four mentions of Room 2 now read Room 5.
  subtasks:
  - app: notepad
    subtask: Replace every "Room 2" with "Room 5"
    see: The agenda is open in Notepad.
    screen:
      title: Planning day.txt
      text: |
        PLANNING DAY

        09:00  Welcome           Room 2
        09:30  Year in review    Room 2
        10:45  Coffee            Foyer
        11:00  Team goals        Room 2
        12:30  Lunch             Terrace
        13:30  Budget            Library
        15:00  Questions         Room 2

        Send slides to events@example.com.
    steps:
    - control: Text editor
      keys: ^h
      do: Press Ctrl+H to open Replace.
      see: The agenda mentions Room 2 four times.
      think: Replace changes them all at once, and Ctrl+H opens it.
      then: {dialog: &replace {title: Replace, width: 420, rows: [{field: Find}, {field: Replace with}, &case {check: Match case}], buttons: [Replace, Replace all]}}
    - control: Find
      type: Room 2
      do: Type the old text in Find.
      see: The Replace box is open with both fields empty.
      think: Searching for "2" alone would also change 12:30, so I will search for the whole phrase.
      then: {dialog: {<<: *replace, rows: [&find {field: Find, value: Room 2}, {field: Replace with}, *case]}}
    - control: Replace with
      type: Room 5
      do: Type the new text in Replace with.
      see: Find holds Room 2.
      think: The new room goes in the second field.
      then: {dialog: {<<: *replace, rows: [*find, {field: Replace with, value: Room 5}, *case]}}
    - control: Replace all
      do: Click Replace all.
      see: Both fields are filled in.
      think: Replace would change only the next match. Replace all changes all four.
      comment: All four mentions now read Room 5.
      then: {replaced: [Room 2, Room 5]}
