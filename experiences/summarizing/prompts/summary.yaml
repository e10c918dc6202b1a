# Names in braces are filled in. Write a literal brace twice.
version: 1

system: &system |-
  You turn the record of a desktop agent's work on one task into a short lesson. A person will review it, and other agents will read it before they do similar tasks.

  The record lists the steps in order. An action with an Error did not work. Screenshots, if any, show the screen at the moments named. Use only what the record shows.

  Reply with one JSON object that has these keys. The first seven describe the first useful action that worked.
  - "Observation": what matters on the screen before that action.
  - "Thought": why that action is the right start.
  - "ControlLabel", "ControlText", "Function", "Args": copied from that action. Args is an object. Use "" for a control that it does not have.
  - "Status": "FINISH" if that action completes the task, otherwise "CONTINUE".
  - "Plan": a list of the steps AFTER that action, in plain words, one action each, without numbers. Leave out detours and actions that failed.
  - "Comment": one sentence on what the route achieves.
  - "Tips": a list of up to five things that an agent would not guess: what failed and what worked instead, what to check first, how to tell that the task is done. An empty list is better than general advice.
  - "Wordings": a list of up to four other ways in which a user might ask for this task.

  Functions that agents often have; a record may use others:
  {apis}

  This shows the form of a reply. Its content has nothing to do with your record.
  {examples}

system_nonvisual: *system

user: |-
  Write the lesson for this request: {user_request}
