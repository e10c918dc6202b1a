"""Made-up requests that have nothing to do with each other, each in English and in Chinese.

They show how an embedding model scores unrelated requests, how it scores two wordings of one request,
and which words are too common to mean much. Changing them changes every score: run the quality benchmark.
"""

_LINES = """
Calibrate the colours of my second monitor | 校准我的第二台显示器的颜色
Can you find out when the next train to the airport leaves? | 能帮我查一下去机场的下一班火车几点开吗？
I want to donate ten dollars to the animal shelter | 我想给动物收容所捐十美元
Please lower the pitch of this recording by an octave | 请把这段录音的音调降低一个八度
Show me all the moves of the last chess game | 显示上一盘棋的所有步骤
Add a footnote to the quotation in the document | 给文档里的引文添加一个脚注
Rotate the labels of the axis in the worksheet | 旋转工作表中坐标轴的标签
Make the video on this slide loop until I click | 让这张幻灯片上的视频循环播放，直到我点击
Ask for a read receipt for the email to our landlord | 给发给房东的邮件请求已读回执
Open the certificate of this page in the browser | 在浏览器中打开这个页面的证书
Check who is the owner of the file in that folder | 查看那个文件夹里的文件的所有者是谁
Help me pair a new game controller with my computer | 帮我把新的游戏手柄和电脑配对
Create a guest account that expires in a week | 创建一个一周后过期的访客账户
How do I renew my fishing licence? | 我怎么续办钓鱼许可证？
What is the boiling point of ethanol? | 乙醇的沸点是多少？
Tell me how many stamps are in the collection | 告诉我收藏里有多少张邮票
Search for a plumber who works on Sundays | 搜索周日上班的水管工
Delete the oldest snapshot of the virtual machine | 删除虚拟机最早的快照
Change the units of the drawing from inches to metres | 把图纸的单位从英寸改成米
Set the sprinklers to run for an hour every morning | 设置洒水器每天早上运行一小时
Turn off the sound that the keyboard makes | 关闭键盘发出的声音
Remove the red eyes from these photos | 去掉这些照片里的红眼
Insert a chemical formula after the first sentence | 在第一句话后面插入一个化学式
Select the third layer and make it transparent | 选择第三个图层并把它设为透明
Go to the settings and enable the screen reader | 进入设置并启用屏幕阅读器
I need a list of the spare parts that we ordered | 我需要一份我们订购的备件清单
Could you please put a breakpoint on the current line? | 可以请你在当前行设置一个断点吗？
Save the game and then go back to the main menu | 保存游戏，然后返回主菜单
Send the X-ray to the dentist by fax | 用传真把X光片发给牙医
Get the tide table for the harbour | 获取港口的潮汐表
Update the firmware of the router so that it is safe | 更新路由器的固件以保证安全
Copy the chords of the chorus into the next verse | 把副歌的和弦复制到下一段
Move the sofa to the other wall in the floor plan | 在平面图里把沙发移到另一面墙
Use the solver to get the cheapest mix in this sheet | 用规划求解算出这个表格里最便宜的配比
Hyphenate the long words in all of the text | 给全部文本中的长单词断字
Start a poll about the name of our team | 发起一个关于我们团队名称的投票
Enter the meter reading on the website of the gas company | 在燃气公司的网站上输入表的读数
I would like to see my family tree as a fan | 我想以扇形查看我的家谱
Which birds were seen at the lake this year? | 今年在湖边看到了哪些鸟？
Is there a vaccine that my cat has not had yet? | 我的猫还有没打过的疫苗吗？
Write a limerick about a lighthouse | 写一首关于灯塔的打油诗
Download the knitting pattern for a scarf | 下载围巾的编织图样
Cancel the backup if it takes too long | 如果备份时间太长就取消
Give each of the runners a number | 给每位赛跑选手一个号码
Close the ticket about the broken lift | 关闭关于电梯故障的工单
View the orbit of Mars from above | 从上方查看火星的轨道
Draw a hexagon with rounded corners | 画一个圆角六边形
Do not let the laptop wake up when its lid is opened | 不要让笔记本在开盖时唤醒
"""

PAIRS = [tuple(line.split(" | ")) for line in _LINES.strip().splitlines()]
TEXTS = [text for pair in PAIRS for text in pair]

# A model finds any two short commands similar, so a short request must be compared with short ones too.
_COMMANDS = """
Wind the clock | 给钟上发条
Open the gate | 打开大门
Close the valve | 关闭阀门
Print the label | 打印标签
Check the oil | 检查机油
Rename the boat | 给船改名
Start the kiln | 启动窑炉
Clear the runway | 清空跑道
Save the seeds | 保存种子
Sort the laundry | 整理衣物
Lock the shed | 锁上棚屋
Hide the eggs | 把蛋藏起来
"""
RIVALS = TEXTS + [text for line in _COMMANDS.strip().splitlines() for text in line.split(" | ")]
