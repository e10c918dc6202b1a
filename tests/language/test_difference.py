import pytest

from experiences.language import VALUE, difference

# The lesson | other tasks | the same task. `_` stands for a value that was taken out.
CASES = """
Turn on Bluetooth
    | Turn off Bluetooth; Disable Bluetooth; Switch Bluetooth off; Bluetooth off; 关闭蓝牙; 把蓝牙关掉;
    Turn on Wi-Fi; Don't turn on Bluetooth; I don't want Bluetooth; Make sure Bluetooth is not enabled
    | Enable Bluetooth; Switch Bluetooth on; 打开蓝牙; Turn on Bluetooth on this PC; Don't turn off Bluetooth;
    Turn on Bluetooth and turn off Wi-Fi
Show the gridlines
    | Hide the gridlines; Turn off the gridlines; Stop showing the gridlines; No gridlines; 不要显示网格线
    | Turn the gridlines on; Make the gridlines visible; Unhide the gridlines; 显示网格线
Hide the ruler | Show the ruler | Turn off the ruler; Get rid of the ruler; No ruler please
Hide column C | Delete column C; Unhide column C; Hide row 3 | Hide column F; 隐藏C列
Remove bold | Make it bold; 加粗; Remove italics | Unbold; 取消加粗; 取消标题加粗
Increase the volume | Turn the volume down; Make it quieter; 声音小一点 | Turn it up; Make it louder; 调大音量
Sort by price in ascending order | Sort by price from high to low; 按价格降序排列 | Sort by date, oldest first
Close the workbook | Save the workbook; Open the workbook; 保存工作簿 | Exit the spreadsheet; 关闭工作簿
Save the workbook | Close the workbook without saving | Save the workbook and close Excel
Close it and click "Save" | Close it and click "Don't Save" | Close it and click "Keep"
Convert the PDF to Word | Convert Word to PDF; 把Word转换成PDF | Convert it to Word from PDF
Copy the photos from the camera | Copy the photos to the camera; Move the photos | Copy the camera's photos
Dock the panel | Undock the panel; Stop docking the panel; Don't dock the panel | Please dock this panel
Add Map to the list | Remove Map from the list; Take Map off the list | Put Compass on the list
Insert a chart | Insert a table; Delete the chart; 插入表格 | Add a graph; Plot the data; 插入图表
Add slide numbers to every slide
    | Add a footer to the deck; 给演示文稿添加页脚; 给幻灯片添加切换效果
    | Add page numbers to the deck; 给所有幻灯片加上页码; Number the slides
Insert a header | Insert a watermark; 插入图表 | 添加页眉; Add a heading
Delete the row | Delete the chart; 删除图片 | Delete the cells; 删除这一行
Click on the _ button | Click on the link _; Double-click the _ button | Press _; 点击_按钮
Enter _ into the text field and press Submit
    | Enter _ into both text fields and press Submit; Enter _ as the date and hit submit
    | Type _ in the text box and click Submit; Put _ in the field, then submit
Set an alarm for 7 | Cancel the alarm; Show my alarms; What alarms do I have?; Set a timer; 我有哪些闹钟
    | Wake me up at 6; I need an alarm at 8; 定一个7点的闹钟
Remind me to turn on the oven | Cancel the reminder | Remind me to turn off the lights; Don't forget the milk
Search for "turn on" | Replace "turn on" | Search for "turn off"
Open report.docx | Delete report.docx | Open delete.docx; Open the report and print it
Find the email by _ and forward that email to _
    | Delete _'s email; Tell _ _; _'s email is important; Respond _ to _
    | Send _ the email that _ sent me; Pass _'s email along to _; _'s email should be forwarded to _
Find the email by _ and reply to them with the text _
    | Send _ the email that _ sent me; Get rid of _'s email; Flag _'s email
    | Tell _ _; Write back to _ with _; Let _ know _; Reply to Ann saying please delete it
Find the email by _ and click the trash icon to delete it
    | Find the email by _; Archive _'s email; Don't delete the email from _
    | Put the email from _ in the trash; I want _'s email deleted; Throw _'s email away
Find the email by _ and click the star icon to mark it as important
    | Unstar _'s email; Mark _'s email as not important; Delete the important email from _
    | Star _'s email; Mark the email from _ as important; _'s email is important
Allow apps to use the camera | Stop apps from using the camera; 禁止应用使用相机 | Let apps use the camera
Archive the chat | Move the chat out of the archive | Move the chat to the archive
Speed up the video | Slow the video down; Play the video slower | Play the video faster
Turn on airplane mode | Leave airplane mode; 退出飞行模式 | Enter airplane mode; 进入飞行模式
与Ann共享文件夹 | 取消与Ann共享文件夹 | Share the folder with Bob
把线条弄粗 | 把线条弄细 | 线条要粗
Add the total to the report
    | Total the sales and remove the total from the report
    | Delete the blank rows and add the total to the report
"""


def cases(column):
    for line in CASES.replace("\n    ", " ").replace("_", VALUE).strip().splitlines():
        fields = line.split(" | ")
        yield from ((fields[0], asked) for asked in fields[column].split("; "))


@pytest.mark.parametrize(("lesson", "asked"), list(cases(1)))
def test_another_task(lesson, asked):
    assert difference(asked, [lesson])


@pytest.mark.parametrize(("lesson", "asked"), list(cases(2)))
def test_the_same_task(lesson, asked):
    assert difference(asked, [lesson]) == ""
    assert difference(asked, [asked]) == ""


def test_the_sentence_quotes_both_sides():
    said = difference("Please turn off Bluetooth", ["打开蓝牙"])
    assert said == 'The request says "turn off" where the lesson says "打开".'


@pytest.mark.parametrize(
    ("asked", "wordings", "differs"),
    [
        ("Turn off Bluetooth", ["Turn on Bluetooth", "Bluetooth", "Change the Bluetooth setting"], True),
        ("Sort it in descending order", ["Sort the table", "Sort it", "Sort it in ascending order"], True),
        ("Turn off Bluetooth", ["Turn on Bluetooth", "Enable Bluetooth", "Disable Bluetooth"], True),
        ("Enable Bluetooth", ["Turn on Bluetooth", "Disable Bluetooth"], False),
        ("Pin the top row", ["Print the top row", "Pin the first row"], False),
        ("Anything", [], False),
    ],
)
def test_the_wordings_vote(asked, wordings, differs):
    assert bool(difference(asked, wordings)) is differs


@pytest.mark.parametrize(
    "piece", ["open and ", "打开", "'a ", "not ", "x to ", "，把", "(", VALUE, "make it bold "]
)
def test_a_long_text_is_the_same_task_as_itself(piece):
    text = piece * (10_000 // len(piece))
    assert difference(text, [text]) == ""
