"""Every sentence that is written without a model, in English and Chinese."""

from experiences.summarizing.text import Language

_PHRASES = {
    "name": ("'{}'", "“{}”"),
    "then": (", then ", "，然后"),
    "space": (" ", ""),
    "stop": (".", "。"),
    "times": ("{} ({} times)", "{}（{} 次）"),
    "details": ("{} ({})", "{}（{}）"),
    "click": ("Click {}", "点击{}"),
    "double_click": ("Double-click {}", "双击{}"),
    "right_click": ("Right-click {}", "右键点击{}"),
    "triple_click": ("Triple-click {}", "三击{}"),
    "middle_click": ("Middle-click {}", "中键点击{}"),
    "back_click": ("Go back with the mouse's back button", "按鼠标的后退键"),
    "forward_click": ("Go forward with the mouse's forward button", "按鼠标的前进键"),
    "mouse_down": ("Hold the mouse button down", "按住鼠标键"),
    "mouse_up": ("Release the mouse button", "松开鼠标键"),
    "at": ("{} at {}", "在{1}{0}"),
    "hold": ("Hold {} for {} s", "按住 {} {} 秒"),
    "holding": ("{} while holding {}", "按住 {1} 并{0}"),
    "unnamed": ("an unnamed control", "一个未命名的控件"),
    "point": ("the point ({}, {})", "坐标 ({}, {})"),
    "drag": ("Drag from {} to {}", "从{} 拖动到{}"),
    "drag_through": ("{}, by way of {}", "{}，途经{}"),
    "type": ("Type {}", "输入{}"),
    "type_into": ("Type {} into {}", "在{1}中输入{0}"),
    "type_somewhere": ("Type into {}", "在{}中输入"),
    "new_line": ("{} on a new line", "{}（另起一行）"),
    "replacing": ("{}, replacing its text", "{}（替换原有内容）"),
    "clear": ("Clear {}", "清空{}"),
    "and_enter": ("{} and press Enter", "{}并按 Enter"),
    "press": ("Press {}", "按 {}"),
    "scroll_up": ("Scroll up", "向上滚动"),
    "scroll_down": ("Scroll down", "向下滚动"),
    "scroll_left": ("Scroll left", "向左滚动"),
    "scroll_right": ("Scroll right", "向右滚动"),
    "within": ("{} in {}", "在{1}中{0}"),
    "read": ("Read the text of {}", "读取{}的文本"),
    "report": ("Read the result from the screen and report it", "从屏幕上读取结果并汇报"),
    "look": ("Take a closer look at the controls", "仔细查看界面上的控件"),
    "wait": ("Wait", "等待"),
    "wait_for": ("Wait {} s", "等待 {} 秒"),
    "screenshot": ("Take a screenshot", "截取屏幕"),
    "finish": ("Report the result", "汇报结果"),
    "run": ("Run `{}`", "运行 `{}`"),
    "script_opening": ("Run a script that opens {}", "运行一段脚本，打开 {}"),
    "script": ("Run a script", "运行一段脚本"),
    "read_file": ("Read {}", "读取 {}"),
    "write_file": ("Write {}", "写入 {}"),
    "edit_file": ("Edit {}", "编辑 {}"),
    "delete_file": ("Delete {}", "删除 {}"),
    "search_files": ("Search the files for '{}'", "在文件中搜索“{}”"),
    "search_web": ("Search the web for '{}'", "在网上搜索“{}”"),
    "search_for": ("Search for '{}'", "搜索“{}”"),
    "fetch": ("Read {}", "读取 {}"),
    "open": ("Open {}", "打开 {}"),
    "extract": ("Extract from the page: {}", "从页面提取：{}"),
    "nothing": ("Do nothing", "不执行操作"),
    "other": ("{}", "执行 {}"),
    "other_on": ("{} {}", "对{1}执行 {0}"),
    "switch": ("Switch to {}", "切换到 {}"),
    "window_of": ("The window {} ({}) is open.", "窗口{}（{}）已打开。"),
    "window": ("The window {} is open.", "窗口{}已打开。"),
    "application": ("{} is open.", "{} 已打开。"),
    "control": ("The control {} is on the screen.", "界面上有控件{}。"),
    "task": ("The task is: {}", "任务：{}"),
    "begin": ("The first step is: {}", "第一步：{}"),
    "failed": ("This step failed: {}", "这一步失败了：{}"),
    "retried": ("Trying it again worked.", "重试后成功。"),
    "retried_after": ("It worked after this: {}", "先执行以下操作后再试即成功：{}"),
    "worked_next": ("What worked next: {}", "随后成功的操作：{}"),
    "noted": ("The agent noted: {}", "智能体的说明：{}"),
    "tried": ("This route did not finish the task: {}", "以下做法未能完成任务：{}"),
    "stopped_at": ("The last step was: {}", "最后一步：{}"),
    "stopped_early": ("The attempt stopped before any action.", "尚未执行任何操作就已停止。"),
    "failed_somehow": (
        "A run that took these steps failed, and its log does not show why: {}",
        "一次运行执行了以下步骤但未成功，日志未显示原因：{}",
    ),
    "check_result": (
        "The steps may be right, so check the result against the whole request before you finish.",
        "这些步骤本身可能没有错，请在结束前对照完整的请求检查结果。",
    ),
    "check_answer": (
        "The steps may be right and only its answer wrong, so check yours against every part of the request.",
        "这些步骤可能没有错，只是答案有误，请对照请求的每一项要求核对答案。",
    ),
    "cut_off": ("A run was cut off after these steps: {}", "一次运行在以下步骤之后被中断：{}"),
    "maybe_unfinished": ("It is not known whether they finish the task.", "这些步骤能否完成任务尚不清楚。"),
    "cut_off_early": ("A run was cut off before any action.", "一次运行尚未执行任何操作就被中断。"),
    "infeasible": (
        "An earlier run found that this task cannot be done, and that was judged to be right.",
        "以前的一次运行发现此任务无法完成，这一结论被判定为正确。",
    ),
    "say_infeasible": (
        "Check whether that holds for this request too, and if it does, say that it cannot be done.",
        "请确认本次请求是否也是如此；如果是，请直接说明无法完成。",
    ),
    "result": ("result", "搜索结果"),
    "result_source": ("the search result that fits this request.", "符合本次请求的那条搜索结果。"),
    "page_numbers": (
        "The page numbers in the steps are an earlier run's. Look through the pages that this request needs.",
        "步骤中的页码来自以前的一次运行。请按本次请求的需要翻页查找。",
    ),
    "other_menu": (
        "The menus in the steps led to an earlier run's choice. Look for {} under the menu where it belongs.",
        "步骤中的菜单通向以前一次运行的选项。请在 {} 所属的菜单下查找。",
    ),
    "which_row": (
        "Each item may have its own {}. First find what the request means, then click the one beside it.",
        "每一项可能都有自己的{}。请先找到请求所指的项，再点击它旁边的那一个。",
    ),
    "every_row": (
        "Each item may have its own {}. Click it for every item that the request means, and for no other.",
        "每一项可能都有自己的{}。请对请求所指的每一项各点击一次，不要点击其他项的。",
    ),
    "own_range": (
        "The range {} fitted an earlier run's sheet. Check where this sheet's data starts and ends.",
        "区域 {} 来自以前一次运行的工作表。请先确认当前工作表中数据的起止位置。",
    ),
    "own_choice": (
        "{} fitted an earlier run's request. Choose what fits this one, if it needs that step at all.",
        "{}适用于以前一次运行的请求。如果本次请求需要这一步，请选择与之相符的一项。",
    ),
    "check_switch": (
        "A run needed several tries at {}, and each try may flip it. "
        "Check that it shows what the request asks for before you go on.",
        "一次运行在{}上尝试了多次，而每次尝试都可能切换它。请先确认它的状态符合请求，再继续。",
    ),
    "send_once": (
        "A run clicked {} more than once. Click it again only if the page shows that it did not go through.",
        "一次运行多次点击了{}。只有页面显示未成功时才可再次点击。",
    ),
    "workaround": (
        "A run took these steps only after trouble: {}. Leave them out unless this request needs them.",
        "一次运行在遇到问题后才执行了以下步骤：{}。除非本次请求需要，否则请跳过。",
    ),
    "stops_short": (
        "The steps stop before the change that the request asks for. Go on until it is made and confirmed.",
        "这些步骤尚未完成请求所要求的更改。请继续操作，直到更改完成并得到确认。",
    ),
    "may_need_confirming": (
        "The log ends at {} and does not show what came of it. If a form or a question follows, complete it.",
        "日志在{}处结束，未显示其结果。如果随后出现表单或确认提示，请完成它。",
    ),
    "needed": ("Do not leave out this step: {}", "不要漏掉这一步：{}"),
    "failed_without": ("A run without it failed", "没有这一步的运行失败了"),
    "failed_instead": ("A run that did this in its place failed: {}", "改用以下操作的运行失败了：{}"),
    "went_round": (
        "A run never finished the task. It took this step {1} times: {0}",
        "一次运行始终未能完成任务，其间将这一步执行了 {1} 次：{0}",
    ),
    "try_otherwise": (
        "If it does not help the first time, look at what the screen shows and try another way.",
        "如果第一次没有效果，请查看屏幕上的内容并换一种做法。",
    ),
    "covered": ("something else covered the control", "控件被遮挡"),
    "reason": ("The reason given: {}", "给出的原因：{}"),
    "disabled": ("the control was disabled", "控件不可用"),
    "hidden": ("the control was not visible", "控件不可见"),
    "missing": ("the control was not found", "找不到控件"),
    "timeout": ("it timed out", "操作超时"),
    "earlier_values": (
        "These values in the steps are an earlier run's: {}. Use the ones that this request needs.",
        "步骤中的这些值来自以前的一次运行：{}。请改用本次请求所需的值。",
    ),
    "warning": ("Warning: {}", "注意：{}"),
}


def say(language: Language, phrase: str, *values: object) -> str:
    english, chinese = _PHRASES[phrase]
    return (chinese if language == "zh" else english).format(*values)


def sentences(language: Language, *parts: str) -> str:
    """The parts that are not empty, each ended with a full stop."""
    ended = [part if part[-1] in ".!?。！？…" else part + say(language, "stop") for part in parts if part]
    return say(language, "space").join(ended)
