# What each application's window starts with. A scenario's `screen` overrides any of it.
# In a ribbon group, "Label|icon" is a large button (a further "|v" adds an arrow), a list is a column
# of small ones, and "font" and "align" are the usual blocks.
excel: &excel
  template: excel.html
  executable: EXCEL.EXE
  product: Excel
  accent: "#1e7b47"
  icon: sheet
  tab: Home
  tabs: [File, Home, Insert, Page Layout, Formulas, Data, Review, View, Help]
  pages: [Home, New, Open, Info, Save, Save As, Print, Share, Export, Close]
  status: Ready
  cell: [1, 1]
  ribbon:
    Home:
      Clipboard: &clipboard [Paste|paste|v, [Cut|cut, Copy|copy, Format Painter|brush]]
      Font: [font]
      Alignment: [align]
      Styles: [Conditional Formatting|cells, Format as Table|table, Cell Styles|brush]
      Cells: [[Insert Cells|table, Delete Cells|cells, Format|column]]
      Editing: [AutoSum|sum|v, Sort & Filter|filter, Find & Select|search]
    View:
      Workbook Views: [Normal|table, Page Break Preview|column, Custom Views|window]
      Show: [[Gridlines|table, Formula Bar|sum, Headings|freeze]]
      Zoom: [Zoom|search, 100%|page, Zoom to Selection|cells]
      Window: [New Window|window, Arrange All|copy, Freeze Panes|freeze|v, [Split|column, Hide|window, Unhide|window], Switch Windows|copy]
      Macros: [Macros|list|v]
    Data:
      Get & Transform Data: [Get Data|table|v, [From Text/CSV|page, From Web|link, From Table/Range|table]]
      Queries & Connections: [Refresh All|refresh, [Queries|window, Properties|list, Workbook Links|link]]
      Sort & Filter: [Sort|sort, Filter|filter, [Clear|close, Reapply|refresh, Advanced|filter]]
      Data Tools: [Text to Columns|column, Flash Fill|table, Remove Duplicates|cells, Data Validation|list]
      Forecast: [What-If Analysis|pivot, Forecast Sheet|chart]
excel-zh:
  <<: *excel
  lang: zh-CN
  search: 搜索
  share: 共享
  status: 就绪
  tab: 开始
  tabs: [文件, 开始, 插入, 页面布局, 公式, 数据, 审阅, 视图, 帮助]
  font: 等线
  ribbon:
    开始:
      剪贴板: [粘贴|paste|v, [剪切|cut, 复制|copy, 格式刷|brush]]
      字体: [font]
      对齐方式: [align]
      样式: [条件格式|cells|v, 套用格式|table|v, 单元格样式|brush|v]
      单元格: [[插入单元格|table, 删除单元格|cells, 格式|column]]
      编辑: [自动求和|sum|v, 排序和筛选|filter|v, 查找和选择|search|v]
    插入:
      表格: [数据透视表|pivot|v, 推荐的数据透视表|freeze, 表格|table]
      插图: [图片|picture|v, 形状|shapes|v, 图标|star]
      图表: [推荐的图表|chart, [柱形图|chart, 饼图|pie, 条形图|left], 数据透视图|pie|v]
      筛选器: [切片器|filter, 日程表|clock]
      链接: [链接|link|v]
      批注: [批注|comment]
      文本: [文本框|text|v]
word:
  template: word.html
  executable: WINWORD.EXE
  product: Word
  accent: "#2359b0"
  icon: page
  tab: Home
  tabs: [File, Home, Insert, Design, Layout, References, Mailings, Review, View, Help]
  pages: [Home, New, Open, Info, Save, Save As, Save as PDF, Print, Share, Export, Close]
  ribbon:
    Home:
      Clipboard: *clipboard
      Font: [font]
      Paragraph: [align]
      Styles: [styles]
      Editing: [[Find|search, Replace|refresh, Select|list]]
    References:
      Contents: [Table of Contents|page, [Add Text|add, Update Table|refresh]]
      Footnotes: [Insert Footnote|text, [Insert Endnote|page, Next Footnote|forward, Show Notes|window]]
      Citations & Bibliography: [Insert Citation|comment, [Manage Sources|folder, Style|brush, Bibliography|list]]
      Captions: [Insert Caption|picture, [Insert Table of Figures|page, Cross-reference|link]]
      Index: [Mark Entry|flag, [Insert Index|list, Update Index|refresh]]
powerpoint:
  template: powerpoint.html
  executable: POWERPNT.EXE
  product: PowerPoint
  accent: "#bf4a26"
  icon: pie
  tab: Home
  tabs: [File, Home, Insert, Design, Transitions, Animations, Slide Show, Review, View, Help]
  ribbon:
    Home:
      Clipboard: *clipboard
      Slides: [New Slide|window|v, [Layout|column, Reset|undo, Section|list]]
      Font: [font]
      Paragraph: [align]
      Drawing: [Shapes|shapes|v, Arrange|copy|v, Quick Styles|brush]
      Editing: [[Find|search, Replace|refresh, Select|list]]
    Insert:
      Slides: [New Slide|window|v]
      Tables: [Table|table|v]
      Images: [Pictures|picture|v, Screenshot|window|v]
      Illustrations: [Shapes|shapes|v, Icons|star, Chart|chart]
      Links: [Link|link|v, Action|forward]
      Comments: [Comment|comment]
      Text: [Text Box|text, Header & Footer|page, Date & Time|clock, Slide Number|number]
      Symbols: [Equation|sum|v]
outlook:
  template: outlook.html
  executable: OUTLOOK.EXE
  product: Outlook
  accent: "#0f6cbd"
  icon: mail
  tab: Home
  tabs: [File, Home, Send / Receive, Folder, View, Help]
  pages: [Info, Open & Export, Save As, Print, Options, Exit]
  status: All folders are up to date.
  ribbon:
    Home:
      New: [New Email|mail, New Items|add]
      Delete: [[Ignore|close, Clean Up|brush, Junk|warning], Delete|trash, Archive|folder]
      Respond: [Reply|undo, Reply All|undo, Forward|redo, [Meeting|clock, More|more]]
      Move: [Move|folder|v, Rules|list|v]
      Tags: [Unread/ Read|mail, Categorize|cells|v, Follow Up|flag]
      Find: [[Search People|search, Address Book|person, Filter Email|filter]]
    Message:
      Clipboard: *clipboard
      Basic Text: [font, align]
      Names: [Address Book|person, Check Names|search]
      Include: [Attach File|page|v, Link|link|v, Signature|text|v]
      Tags: [[Follow Up|flag, High Importance|warning, Low Importance|down]]
    Options:
      Themes: [Themes|text|v, [Colors|cells, Fonts|text, Effects|shapes], Page Color|brush]
      Show Fields: [Bcc|window, From|person]
      Permission: [Encrypt|lock|v]
      Tracking: [Use Voting Buttons|chart, [Request a Delivery Receipt|mail, Request a Read Receipt|mail]]
      More Options: [Save Sent Item To|folder, Delay Delivery|clock, Direct Replies To|undo]
explorer: {template: explorer.html, executable: explorer.exe, product: File Explorer, accent: "#0f6cbd", icon: folder}
edge: {template: edge.html, executable: msedge.exe, product: Edge, accent: "#0f6cbd", icon: page}
notepad: {template: notepad.html, executable: Notepad.exe, product: Notepad, accent: "#0f6cbd", icon: page}
