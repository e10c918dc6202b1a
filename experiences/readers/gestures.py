"""Joins single calls to the mouse and keyboard into what a person would call one action."""

from dataclasses import replace

from experiences.readers.records import Action

_CLICKS = {2: "double_click", 3: "triple_click"}
_MOST_CLICKS = 20
_MOST_HELD = 8
_PASTE = (["ctrl", "v"], ["command", "v"])


def as_gestures(calls: list[Action]) -> list[Action]:
    actions: list[Action] = []
    for call in _with_held_keys([call for call in calls if call.function != "sleep"]):
        actions.append(call)
        _join_last(actions)
    waited = any(call.function == "sleep" for call in calls)
    return [each for action in actions for each in _counted(action)] or ([Action("wait")] if waited else [])


def _with_held_keys(calls: list[Action]) -> list[Action]:
    """A key that goes down and up is a press, or belongs to what was done in between."""
    last_release = {_key(call): index for index, call in enumerate(calls) if call.function == "key_up"}
    actions: list[Action] = []
    held: list[str] = []
    is_used = True
    for index, call in enumerate(calls):
        key = _key(call)
        if call.function == "key_down" and last_release.get(key, -1) > index and len(held) < _MOST_HELD:
            held, is_used = list(dict.fromkeys([*held, key])), False
        elif call.function == "key_up" and key in held:
            if not is_used:
                actions.append(Action("hotkey", {"keys": list(held)}))
            held.remove(key)
            is_used = True
        elif held and call.function != "move":
            actions += _while_holding(call, held)
            is_used = True
        else:
            actions.append(call)
    return actions


def _key(call: Action) -> str:
    return str(call.arguments.get("key")).lower()


def _while_holding(call: Action, held: list[str]) -> list[Action]:
    keys = call.arguments.get("keys")
    keys = keys if isinstance(keys, list) else [keys]
    if call.function == "press":
        return [Action("hotkey", call.arguments | {"keys": [*held, key]}) for key in keys]
    if call.function == "hotkey":
        return [Action("hotkey", {"keys": [*held, *keys]})]
    return [replace(call, arguments=call.arguments | {"pressed": "+".join(held)})]


def _join_last(actions: list[Action]) -> None:
    """Join the last action with those before it, where together they are one."""
    last = actions[-1]
    names = [action.function for action in actions[-3:-1]]
    before = actions[-2] if names else Action("")
    is_in_place = "x" not in last.arguments
    if last.function == "mouse_up" and before.function == "mouse_down":
        stayed = is_in_place or _point(last) == _point(before)
        actions[-2:] = [replace(before, function="click") if stayed else _drag(before, last)]
    elif last.function == "mouse_up" and names == ["mouse_down", "move"]:
        actions[-3:] = [_drag(actions[-3], before if is_in_place else last)]
    elif before.function == "move" and is_in_place and last.function.endswith(("click", "mouse_down")):
        arguments, control = last.arguments | before.arguments, last.control or before.control
        actions[-2:] = [replace(last, arguments=arguments, control=control)]
    elif last.function == "drag" and "start_x" not in last.arguments and "x" in before.arguments:
        last.arguments |= _point(before, "start_")
        if before.function == "move":
            del actions[-2]
    elif before.function == "copy" and "value" in before.arguments and last.arguments.get("keys") in _PASTE:
        # Agents paste what pyautogui cannot type, such as Chinese.
        actions[-2:] = [Action("type", {"text": before.arguments["value"]})]
    elif _is_same_key(before, last):
        before.arguments["presses"] = before.arguments.get("presses", 1) + last.arguments.get("presses", 1)
        actions.pop()


def _is_same_key(one: Action, other: Action) -> bool:
    is_key = one.function == other.function and one.function in ("press", "hotkey")
    are_counted = all(type(each.arguments.get("presses", 1)) is int for each in (one, other))
    return is_key and are_counted and one.arguments.get("keys") == other.arguments.get("keys")


def _point(action: Action, prefix: str = "") -> dict[str, object]:
    return {prefix + axis: action.arguments[axis] for axis in "xy" if axis in action.arguments}


def _drag(start: Action, end: Action) -> Action:
    rest = {key: value for key, value in start.arguments.items() if key not in ("x", "y")}
    return Action("drag", _point(start, "start_") | _point(end) | rest)


def _counted(action: Action) -> list[Action]:
    """Put a click's count, and a drag's held key, in the form that other readers give them."""
    arguments = dict(action.arguments)
    if action.function == "drag" and "pressed" in arguments:
        arguments["key_hold"] = arguments.pop("pressed")
    if arguments.get("button") == "secondary":
        arguments["button"] = "right"
    count = arguments.get("clicks")
    if action.function != "click" or type(count) is not int or not 0 < count <= _MOST_CLICKS:
        return [replace(action, arguments=arguments)]
    del arguments["clicks"]
    if count in _CLICKS:
        return [replace(action, function=_CLICKS[count], arguments=arguments)]
    return [replace(action, arguments=dict(arguments)) for _ in range(count)]
