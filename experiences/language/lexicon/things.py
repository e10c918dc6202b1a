"""Known objects. Lines read as in `verbs`."""

# Things that are made, changed and deleted one by one. To hide one is not to delete it.
ITEMS = """
email: email, e-mail, mail, message, msg | 邮件 电子邮件 消息 信息 短信 邮箱
attachment: attachment | 附件
draft: draft | 草稿
contact: contact | 联系人
event: event, meeting, appointment | 会议 日程 事件 活动
alarm: alarm, alarm clock | 闹钟 闹铃
timer: timer, countdown | 计时器 定时器 倒计时
reminder: reminder | 提醒事项
task: task, todo, to-do | 任务 待办 待办事项
note: note, memo | 笔记 便签 备忘录 备注
file: file | 文件
folder: folder, directory, dir | 文件夹 目录
document: document, doc | 文档
workbook: workbook, spreadsheet | 工作簿 电子表格
sheet: sheet, worksheet | 工作表
presentation: presentation, deck, slideshow, slide deck | 演示文稿
slide: slide | 幻灯片
page: page, webpage, web page | 页面 网页 页
cell: cell | 单元格
table: table | 表格 表
pivot table: pivot table, pivottable | 数据透视表 透视表
chart: chart, graph, plot, diagram | 图表 柱状图 折线图 饼图 条形图
picture: picture, image, photo, pic, photograph | 图片 照片 图像 相片
video: video, movie, clip, film | 视频 电影 影片
song: song, music, track, tune | 歌曲 音乐 歌
playlist: playlist | 播放列表 歌单
album: album | 相册 专辑
shape: shape | 形状
paragraph: paragraph | 段落
sentence: sentence | 句子
title: title, heading, headline | 标题
comment: comment, remark | 批注 评论 注释
footnote: footnote | 脚注
formula: formula, equation | 公式
link: link, hyperlink | 链接 超链接
button: button, btn | 按钮
checkbox: checkbox, check box, tick box, tickbox | 复选框
radio button: radio button, radio | 单选框 单选按钮
field: text field, text box, textbox, field, input field, input box, box, textarea, text area, textfield
    | 文本框 输入框 字段
list: list, dropdown, drop down, drop down list | 列表 下拉列表 下拉框 清单
slider: slider | 滑块
menu: menu | 菜单
dialog: dialog, dialog box, dialogue | 对话框
form: form | 表单
tab: tab | 标签页 选项卡
window: window | 窗口
bookmark: bookmark | 书签
account: account | 账户 账号 帐户 帐号
user: user, member | 用户 成员
app: app, application, program, software | 应用程序 程序 软件
extension: extension, add-on, plugin, plug-in, add-in | 扩展 插件 扩展程序
shortcut: shortcut | 快捷方式
order: order | 订单
invoice: invoice, bill | 发票 账单
product: product | 商品 产品
cart: cart, basket, shopping cart | 购物车
wish list: wish list, wishlist | 心愿单
review: review | 评价
post: post | 帖子
report: report | 报告 报表
issue: issue, ticket, bug | 工单
pull request: pull request, merge request | 合并请求
repository: repository, repo | 仓库
branch: branch | 分支
project: project | 项目
container: container | 容器
database: database | 数据库
process: process | 进程
service: service | 服务
package: package | 软件包
reservation: reservation, booking
flight: flight | 航班 机票
hotel: hotel | 酒店
layer: layer | 图层
"""

# Settings, and parts of a screen that are there or not.
FEATURES = """
bluetooth: bluetooth | 蓝牙
wifi: wifi, wi-fi, wlan, wireless | 无线网络 无线网 无线
airplane mode: airplane mode, flight mode, aeroplane mode | 飞行模式
do not disturb: do not disturb, dnd, focus assist | 勿扰模式 勿扰 免打扰 请勿打扰
do not track: do not track | 请勿跟踪 不跟踪
hotspot: hotspot | 热点
location: location, gps | 定位 位置
vpn: vpn
firewall: firewall | 防火墙
start menu: start menu | 开始菜单
battery saver: battery saver, power saving mode, low power mode | 省电模式
night light: night light | 夜间模式 护眼模式 夜灯
touchpad: touchpad, trackpad | 触摸板 触控板
autoplay: autoplay, auto play | 自动播放
notification: notification, alert | 通知
volume: volume, sound, audio | 音量 声音
brightness: brightness | 亮度
microphone: microphone, mic | 麦克风 话筒
camera: camera, webcam | 摄像头 相机
flashlight: flashlight, torch | 手电筒
subtitle: subtitle, caption | 字幕
gridline: gridline, grid line, grid | 网格线
ruler: ruler | 标尺
toolbar: toolbar, tool bar | 工具栏
sidebar: sidebar, side bar, side panel | 侧边栏 侧栏
taskbar: taskbar, task bar | 任务栏
status bar: status bar | 状态栏
formula bar: formula bar | 编辑栏 公式栏
bookmarks bar: bookmarks bar, bookmark bar, favorites bar, favourites bar | 书签栏 收藏夹栏
ribbon: ribbon | 功能区
macro: macro | 宏
cookie: cookie
cache: cache | 缓存
history: history | 历史记录 历史 浏览记录
pop-up: pop-up, popup | 弹窗 弹出窗口
autosave: autosave, auto save | 自动保存
autocorrect: autocorrect, auto correct | 自动更正
spell check: spell check, spellcheck, spell checking, spelling | 拼写检查
track changes: track changes, tracked changes, change tracking | 修订
full screen: full screen, fullscreen | 全屏
wallpaper: wallpaper, background | 壁纸 背景
theme: theme | 主题
watermark: watermark | 水印
border: border | 边框
margin: margin | 页边距 边距
page number: page number, slide number | 页码 幻灯片编号
line number: line number | 行号
page break: page break | 分页符
table of contents: table of contents
bullet: bullet, bullet point | 项目符号
animation: animation | 动画
transition: transition | 切换效果
font: font, typeface | 字体
colour: colour, color | 颜色
signature: signature | 签名
password: password, passcode, passphrase | 密码 口令
username: username, user name | 用户名
address: address | 地址
phone number: phone number, telephone number | 电话号码 手机号
date: date | 日期
time zone: time zone, timezone | 时区
language: language | 语言
calendar: calendar, agenda | 日历
weather: weather, forecast | 天气
battery: battery | 电池 电量
printer: printer | 打印机
keyboard: keyboard | 键盘
mouse: mouse | 鼠标
"""

# One of these in place of another shows no other task.
LOOSELY_ALIKE = """
file, document, workbook, presentation, report, picture, video, attachment
workbook, sheet, table, list, cell
row, column, cell, table, list
header, title, row
presentation, slide
folder, table of contents
file, invoice, attachment, report
page, tab, window, document, sheet, slide
note, comment, reminder, task
alarm, reminder, event, calendar
field, checkbox, form
comment, review, post
song, playlist, album
user, account, contact
volume, song, microphone
font, title, paragraph, sentence
repository, project
app, package, process, service
"""
