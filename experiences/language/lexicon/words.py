"""Words that are known only so that they match across languages, or so that no verb is seen inside them."""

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
simplified: simplified | 简体
traditional: traditional | 繁体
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
