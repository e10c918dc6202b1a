# A made-up example.
version: 1

example1:
  Request: Send me the photos from the site visit as one file
  Sub-task: Put the folder "Site visit" into a zip file
  Response:
    Observation: File Explorer lists the folder to be packed, and nothing is selected.
    Thought: The folder's context menu can make a zip file, so no other program is needed.
    ControlLabel: "21"
    ControlText: Site visit
    Function: click_input
    Args: {button: right, double: false}
    Status: CONTINUE
    Plan:
      - Click 'Compress to ZIP file'
      - Type the name for the zip file and press Enter
    Comment: The zip file appears beside the folder.
    Wordings:
      - Compress a folder
      - Make a zip archive of a folder
  Tips:
    - Clicking 'Send to' fails when the menu is in its short form; 'Compress to ZIP file' is there instead.
    - The new file's name is ready for editing as soon as it appears, so type without clicking it.
