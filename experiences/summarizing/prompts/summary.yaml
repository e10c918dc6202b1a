# Names in braces are filled in. Write a literal brace twice.
version: 2

system: &system |-
  You turn the record of an agent's work on one task into a short lesson. A person will review it, and other agents will follow it on similar tasks without seeing the record. Use only what the record shows. Screenshots, if any, show the screen at the moments named.

  A lesson is one JSON object with these keys. It gives a plan in two parts: the first seven keys describe the plan's first action, and "Plan" holds the rest.
  - "Observation": what an agent sees before that action, in one sentence.
  - "Thought": why the plan starts with that action, in one sentence.
  - "ControlLabel", "ControlText", "Function", "Args": that action in the record's form, with blanks for the values that change. It is an action that a run really took. Args is an object. Where the record does not name the control, ControlText is a few words for it, and "" if the action has no control.
  - "Status": "FINISH" if that action completes the task, otherwise "CONTINUE".
  - "Plan": a list of the steps AFTER that action, in plain words, one action each, without numbers.
  - "Comment": one sentence on where the plan leads.
  - "Tips": a list of up to three short things that would keep an agent from going wrong, such as a control that did not work and what worked instead, or something to check first. Most lessons need one or none. Leave out what the plan says, what is plain to see, general advice, and time-outs.
  - "Wordings": a list of up to four other ways in which a user might ask for this same task, each with all of the request's blanks.

  Functions that agents often have; a record may use others:
  {apis}

  This shows the form of a lesson. Its content has nothing to do with your record.
  {examples}

system_nonvisual: *system

user: |-
  The request: {user_request}
