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
page number: page number | 页码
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

# Words that are known only so that they match across languages, or so that no verb is seen inside them.
WORDS = """
setting: setting, preference, option | 选项 设置项
computer: computer, pc, laptop, machine | 电脑 计算机 笔记本电脑
phone: phone, mobile, smartphone | 手机 电话
screen: screen, monitor | 屏幕 显示器 显示屏
desktop: desktop | 桌面
browser: browser | 浏览器
website: website, site | 网站
inbox: inbox | 收件箱
mode: mode | 模式
format: formatting, style | 格式 样式
text: text | 文本 文字
word: word | 单词
name: name | 名称 名字 姓名
number: number | 数字 号码 数量
size: size | 大小 尺寸 字号
data: data | 数据
content: content | 内容
value: value | 数值
time: time | 时间
today: today | 今天
tomorrow: tomorrow | 明天
yesterday: yesterday | 昨天
morning: morning | 早上 上午
evening: evening, tonight | 晚上 今晚
day: day, daily | 每天
week: week, weekly | 每周 星期 周
month: month, monthly | 每月 月份
minute: minute | 分钟
hour: hour | 小时
map: map | 地图
price: price, cost | 价格
sale: sale | 销售 销售额
customer: customer, client | 客户
team: team | 团队
default: default | 默认
current: current | 当前
new: new | 新
network: network, internet | 网络
device: device | 设备
system: system | 系统
search engine: search engine | 搜索引擎
home page: home page, homepage | 主页 首页
screenshot: screenshot | 截图 截屏
icon: icon | 图标
space: space | 空格
tab character: | 制表符
line: line
duplicate: duplicates | 重复项 重复
blank: blank | 空白
temperature: temperature | 温度
restaurant: restaurant | 餐厅
bank: bank | 银行
developer: developer | 开发者 开发
related: related | 相关 有关
keyword: keyword | 关键词 关键字
switch: | 开关
travel: travel, trip | 旅行 行程
different: different | 不同
category: category | 类别 分类
level: level | 级别
chinese: chinese, mandarin | 中文 汉语
english: english | 英文 英语
japanese: japanese | 日文 日语
french: french | 法文 法语
german: german | 德文 德语
spanish: spanish | 西班牙语
korean: korean | 韩文 韩语
red: red | 红色
green: green | 绿色
blue: blue | 蓝色
yellow: yellow | 黄色
black: black | 黑色
white: white | 白色
monday: monday | 周一 星期一
tuesday: tuesday | 周二 星期二
wednesday: wednesday | 周三 星期三
thursday: thursday | 周四 星期四
friday: friday | 周五 星期五
saturday: saturday | 周六 星期六
sunday: sunday | 周日 星期日 星期天
weekend: weekend | 周末
afternoon: afternoon | 下午
year: year, yearly, annual | 每年 年份
rain: rain | 下雨
snow: snow | 下雪
news: news | 新闻
book: | 书籍
game: game | 游戏
podcast: podcast | 播客
channel: channel | 频道
chat: chat, conversation | 聊天 对话
friend: friend | 朋友 好友
invitation: invitation
profile: profile | 个人资料
permission: permission | 权限
privacy: privacy | 隐私
security: security | 安全
server: server | 服务器
disk: disk, drive | 磁盘 硬盘
memory: memory | 内存
storage: storage | 存储空间
version: version | 版本
log: log | 日志
error: error | 错误
script: script | 脚本
code: code | 代码
command: command | 命令
terminal: terminal, console | 终端 命令行
path: path | 路径
port: port | 端口
template: template | 模板
layout: layout | 布局 版式
spacing: spacing | 间距 行距
orientation: orientation, direction | 方向
resolution: resolution | 分辨率
range: range, region, area | 区域 范围 地区
amount: amount | 金额
budget: budget | 预算
money: money | 钱
card: card | 卡片 银行卡
route: route | 路线
city: city | 城市
company: company | 公司
store: shop | 商店 店铺
result: result | 结果
detail: detail, information, info | 详情 详细信息
status: status | 状态
feature: feature, function | 功能
speed: speed | 速度
power: power | 电源
whole: whole, entire | 整个
place: | 地点 景点 节点 重点 特点 热门 点钟
"""
