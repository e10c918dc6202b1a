click_input:
  summary: Clicks a control.
  class_name: ClickInputCommand
  usage: click_input(button="left", double=False)
click_on_coordinates:
  summary: Clicks a point, given as fractions of the window's width and height.
  class_name: ClickOnCoordinatesCommand
  usage: click_on_coordinates(x=0.2, y=0.7, button="left", double=False)
set_edit_text:
  summary: Types into a control. A line break presses Enter.
  class_name: SetEditTextCommand
  usage: set_edit_text(text="words", clear_current_text=False)
keyboard_input:
  summary: Presses keys. ^ is Ctrl, + is Shift and % is Alt.
  class_name: keyboardInputCommand
  usage: keyboard_input(keys="^s")
wheel_mouse_input:
  summary: Scrolls, downwards for a negative distance.
  class_name: WheelMouseInputCommand
  usage: wheel_mouse_input(wheel_dist=-2)
texts:
  summary: Reads a control's text.
  class_name: GetTextsCommand
  usage: texts()
summary:
  summary: Reports what the screen shows, and changes nothing.
  class_name: SummaryCommand
  usage: summary(text="what was seen")
