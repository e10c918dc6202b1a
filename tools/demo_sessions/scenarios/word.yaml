export-pdf:
  request: Export this document as a PDF
  verdict: "yes"
  reason: The document was published through Export, and Word confirms that Garden proposal.pdf was written.
  subtasks:
  - app: word
    subtask: Export the document as a PDF
    see: The garden proposal is open in Word.
    screen:
      title: Garden proposal.docx
      status: Page 1 of 3 · 842 words
      disabled: [Save as PDF]
      heading: A garden for the roof terrace
      sections:
        Summary: The terrace above the east wing stands empty for most of the year. We propose twelve raised beds, a shaded table and a rainwater tank, built over two weekends in spring.
        Why now: The roof was resurfaced last autumn and has passed its load survey. In the staff poll, a place to sit outdoors was the most requested change to the building.
        Cost: Materials come to 4,800, with about 300 a year for soil and seed. Volunteers will look after the beds, and Facilities will check the drainage each quarter.
        Next steps: Approve the budget by the end of the month so that the timber arrives in time.
    steps:
    - control: File
      do: Open the File menu.
      see: Garden proposal.docx is open on the Home tab.
      think: Saving in another format starts from the File menu.
      then: {backstage: {title: Home, recent: [Garden proposal.docx, Starter guide.docx, Lease summary.docx, Fire drill notes.docx]}}
    - control: Save as PDF
      do: Click Save as PDF.
      see: The File menu lists Save As, Save as PDF, Print, Share and Export.
      think: Save as PDF looks like the shortest way.
      error: Control is not available.
      then: {tooltip: {under: Save as PDF, beside: true, text: This command belongs to an add-in that is turned off.}}
    - control: Export
      do: Click Export.
      see: Nothing opened. Save as PDF is greyed out, and its tooltip says that it needs an add-in that is turned off.
      think: Word can write a PDF without any add-in. That route is under Export.
      comment: Save as PDF depends on an add-in, so I am using Word's own Export.
      then:
        backstage:
          title: Export
          tiles:
          - Create PDF/XPS|pdf|Create a PDF/XPS document|Keeps the layout, fonts and pictures as they are, and opens the same way on any computer.
          - Change File Type|page|Change the file type|Save a copy as plain text, a template or an older document format.
    - control: Create PDF/XPS
      do: Click Create PDF/XPS.
      see: The Export page offers Create PDF/XPS and Change File Type.
      think: Create PDF/XPS writes a copy and leaves the document itself as it is.
      then:
        dialog:
          title: Publish as PDF or XPS
          width: 600
          rows:
          - {field: Save in, value: This PC  ›  Documents, choice: true}
          - {files: [Contracts, Invoices, Plans, Floor plan.pdf, Load survey.pdf]}
          - {field: File name, value: Garden proposal.pdf}
          - {field: Save as type, value: PDF (*.pdf), choice: true}
          - {check: Open file after publishing}
          buttons: [Publish, Cancel]
    - control: Publish
      do: Check that the type is PDF and click Publish.
      see: The dialog proposes Garden proposal.pdf in Documents, with PDF as the type.
      think: The name and type are right, and no file of that name is in the folder.
      comment: The PDF is saved in Documents as Garden proposal.pdf.
      then: {backstage: null, banner: {icon: pdf, title: Published, text: Garden proposal.pdf is in Documents., button: Open}}

table-of-contents:
  generation: C
  request: Insert a table of contents at the start of the guide
  verdict: "yes"
  reason: A table of contents with page numbers now follows the title.
  subtasks:
  - app: word
    subtask: Insert a table of contents at the start of the document
    screen:
      title: Starter guide.docx
      status: Page 1 of 2 · 610 words
      heading: Guide for new starters
      sections:
        Your first day: Collect your badge at reception, where someone from your team will meet you. The morning is kept free for a tour and for setting up.
        Equipment: Your laptop is waiting at your desk. For anything else, write to helpdesk@example.com.
        Working hours: Most teams are together from ten to four. Agree the rest of your day with your manager.
        Time off: Book leave in the staff portal, two weeks ahead where you can.
    steps:
    - {control: References, then: {tab: References}}
    - control: Table of Contents
      then:
        menu:
          under: Table of Contents
          entries:
          - Automatic Table 1|page|Built from the headings, titled Contents.
          - Automatic Table 2|page|Built from the headings, titled Table of Contents.
          - Manual Table|list|An empty table to fill in by hand.
          - Custom Table of Contents…|brush
          - Remove Table of Contents|trash
    - {control: Automatic Table 1, comment: The table lists all four headings., then: {contents: [1, 1, 1, 2]}}
