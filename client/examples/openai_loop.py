"""A plain OpenAI tool-calling agent that learns from the library and teaches it.

    python openai_loop.py MODEL "Add milk to the shopping list"

It needs the openai package, OPENAI_API_KEY (and OPENAI_BASE_URL for another provider), and
`experience-client connect`. Its tools work on a made-up notebook in memory.
"""

import argparse
import json
import sys
import uuid
from typing import Any

from openai import OpenAI

from experience_client import Client, ClientError
from experience_client.results import Outcome

MOST_TURNS = 10
NOTES = {"shopping": "bread\neggs", "ideas": "a bird feeder"}


def list_notes() -> str:
    return ", ".join(NOTES)


def read_note(title: str) -> str:
    return NOTES[title]


def write_note(title: str, text: str) -> str:
    NOTES[title] = text
    return "Saved."


def describe(name: str, description: str, **parameters: dict[str, Any]) -> Any:
    schema = {"type": "object", "properties": parameters, "required": list(parameters)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


TEXT = {"type": "string"}
FUNCTIONS: dict[str, Any] = {"list_notes": list_notes, "read_note": read_note, "write_note": write_note}
TOOLS = [
    describe("list_notes", "List the titles of all notes."),
    describe("read_note", "Read one note.", title=TEXT),
    describe("write_note", "Replace a note's whole text, or make a new note.", title=TEXT, text=TEXT),
]


def act(name: str, arguments: str) -> str:
    try:
        return FUNCTIONS[name](**json.loads(arguments or "{}"))
    except KeyError as error:
        return f"Error: {error} does not exist."
    except (TypeError, ValueError) as error:
        return f"Error: {error}"


def work(model: str, messages: list[Any]) -> Outcome:
    """Adds each turn to `messages`. A real agent should check its work rather than trust the model's word."""
    openai = OpenAI()
    for _ in range(MOST_TURNS):
        reply = openai.chat.completions.create(model=model, messages=messages, tools=TOOLS).choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        if not reply.tool_calls:
            print(reply.content)
            return "success" if (reply.content or "").strip().upper().startswith("DONE") else "failure"
        for call in messages[-1]["tool_calls"]:
            result = act(call["function"]["name"], call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return "failure"


def main() -> None:
    parser = argparse.ArgumentParser(description="An agent with a notebook in memory.")
    parser.add_argument("model")
    parser.add_argument("request")
    options = parser.parse_args()
    run_id = uuid.uuid4().hex

    try:
        advice = Client(timeout=5).retrieve(options.request, run_id=run_id).as_prompt(max_characters=2000)
    except ClientError as error:
        advice = ""
        print(f"Going on without experiences: {error}", file=sys.stderr)

    role = "You keep the user's notebook. Begin your last message with DONE, or with FAILED if you gave up."
    messages = [
        {"role": "system", "content": f"{role}\n\n{advice}".strip()},
        {"role": "user", "content": options.request},
    ]
    outcome = work(options.model, messages)
    print(f"Notes: {json.dumps(NOTES)}")

    try:
        library = Client(timeout=5)
        library.report_outcome(run_id, outcome)
        # Ask for a draft of what worked; leave the rest to the server's setting.
        library.upload(messages, run_id=run_id)
    except ClientError as error:
        print(f"This run was not uploaded: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
