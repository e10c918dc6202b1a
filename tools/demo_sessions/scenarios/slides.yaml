chart-to-slide:
  request: Copy the tickets chart from Excel onto slide 3 of the support review
  verdict: "yes"
  reason: Slide 3 now holds the same column chart as the workbook.
  subtasks:
  - app: excel
    subtask: Copy the chart from the worksheet
    see: The tickets workbook and the support review are both open. The chart must be copied first.
    screen:
      title: Support tickets.xlsx
      sheet: Monthly
      widths: [110, 90, 90]
      rows: [Month|Opened|Closed, January|430|412, February|455|448, March|520|506, April|498|531, May|560|574, June|602|618]
      chart: &chart {title: Tickets closed per month, bars: {Jan: 412, Feb: 448, Mar: 506, Apr: 531, May: 574, Jun: 618}}
    steps:
    - control: Chart 1
      do: Select the chart.
      see: The Monthly sheet has a small table and a column chart. Cell A1 is selected.
      think: Copy takes whatever is selected, so I must select the chart and not a cell.
      then: {chart_selected: true}
    - control: Copy
      do: Click Copy.
      see: The chart has handles at its corners and the name box reads Chart 1.
      think: The whole chart is selected. Copy puts it on the clipboard.
      comment: The chart is on the clipboard.
      then: {status: Copied to the clipboard}
  - app: powerpoint
    subtask: Paste the copied chart onto a slide
    see: The chart is on the clipboard and the support review is open in PowerPoint.
    screen:
      title: Support review.pptx
      slide: 1
      status: Slide 1 of 4
      slides:
      - Support review|First half of the year
      - Highlights|Replies are twice as fast|The backlog is shrinking|Chat is now open at weekends
      - We close more tickets every month
      - Next steps|Grow the help centre|Review the on-call rota
    steps:
    - control: Slide 3
      do: Select slide 3.
      see: The presentation is on its title slide. Slide 3 has a heading and no content.
      think: Paste goes to the current slide, so I will move to slide 3 first.
      then: {slide: 3, status: Slide 3 of 4}
    - control: Paste
      do: Click Paste.
      see: Slide 3 is showing, with an empty content placeholder.
      think: Pasting now drops the chart into the placeholder at the right size.
      comment: The chart is on slide 3.
      then: {chart: *chart}

slide-numbers:
  generation: C
  request: Add slide numbers to every slide in the presentation
  verdict: "yes"
  reason: Each slide shows its number in the bottom right corner.
  subtasks:
  - app: powerpoint
    subtask: Add slide numbers to every slide
    screen:
      title: Office move.pptx
      slide: 2
      status: Slide 2 of 4
      slides:
      - Our office move|What changes, and when
      - Timeline|Crates arrive on Monday|Desks move on Friday evening|Doors open the following week
      - What to pack|Personal items and books|Leave monitors and chairs
      - Getting there|Five minutes from the station|Covered bicycle parking
    steps:
    - {control: Insert, then: {tab: Insert}}
    - control: Slide Number
      then:
        dialog: &footer
          title: Header and Footer
          rows: [{heading: Include on slide}, {check: Date and time}, {check: Slide number}, {check: Footer}, {check: Don't show on title slide}]
          buttons: [Apply, Apply to All, Cancel]
    - control: Slide number
      then:
        dialog:
          <<: *footer
          rows: [{heading: Include on slide}, {check: Date and time}, {check: Slide number, set: true}, {check: Footer}, {check: Don't show on title slide}]
    - {control: Apply to All, comment: All four slides are numbered., then: {numbered: true}}
