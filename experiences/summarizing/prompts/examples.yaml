# A made-up example.
version: 2

example1:
  Request: Send me the photos from the site visit as one file
  Sub-task: Put the folder "{folder}" into a zip file
  Response:
    Observation: File Explorer lists the folder to be packed, and nothing is selected.
    Thought: The folder's context menu can make a zip file, so no other program is needed.
    ControlLabel: "21"
    ControlText: "{folder}"
    Function: click_input
    Args: {button: right, double: false}
    Status: CONTINUE
    Plan:
      - Click 'Compress to ZIP file'
      - Press Enter to accept the zip file's name
    Comment: The zip file appears beside the folder.
    Wordings:
      - Compress the folder "{folder}"
      - Make a zip archive of {folder}
  Tips:
    - Clicking 'Send to' fails when the menu is in its short form; 'Compress to ZIP file' is there instead. [step 2]
    - The zip file is not finished until its progress window has closed. [step 4]
