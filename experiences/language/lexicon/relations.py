"""How the actions of `verbs` stand to each other."""

# Each pair is an action and the one that undoes it. Any other x is undone by "un-x".
OPPOSITES = """
enable/disable, open/close, show/hide, add/delete, create/delete, start/stop, start/shut down, resume/pause,
allow/block, accept/reject, increase/decrease, zoom in/zoom out, maximize/minimize, expand/collapse,
import/export, upload/download, undo/redo, upgrade/downgrade, log in/log out, join/leave, buy/sell,
push/pull, promote/demote, call/hang up, schedule/cancel, play/stop, play/pause, run/stop, restore/delete,
start/pause, set/cancel, set/delete, create/cancel, make/delete, make/cancel, buy/cancel, view/hide,
use/disable, get/disable, get/delete, get/cancel, blur/sharpen, wake/sleep, allow/cancel, allow/delete,
start/cancel, start/close, enable/cancel, enable/stop, publish/delete, add/cancel, save/delete,
deposit/withdraw, accept/hang up, reply/hang up, connect/delete, enable/leave, accept/block, allow/reject,
accept/cancel, subscribe/cancel, follow/delete, share/stop, publish/hide, pin/delete, resume/cancel,
resume/stop, record/stop, rewind/fast-forward, borrow/lend, enable/block, allow/disable, show/disable,
enable/hide, install/delete
"""

# The actions before a colon can be meant by those after it, and the other way round.
KIN = """
view: find, get, go, open, count, calculate, sum, average, compare, summarize, translate, filter, tell, show
find: get, go, filter, count, calculate, sum, average, show, select
open: go, start, run, play, get, expand, click, show
go: change, click, select, scroll, show
click: select, submit, focus, push, expand
select: highlight, set, change, use, filter
type: add, set, make, create, use, log in, tell
add: create, make, set, schedule, remind, install, bookmark, sum, invite, comment, upload, save, publish
create: make, set, schedule, remind, start, publish, register, comment, send, open
set: change, make, schedule, remind, start, use, reset
change: make, rotate, flip, rename, replace, convert, upgrade, resize, move, increase, decrease, reset, use,
    translate
delete: cancel, un-install, un-attach, un-link, reset
stop: pause, cancel, close, disable, hang up, block
cancel: disable, un-subscribe, undo
close: log out, leave, shut down
disable: shut down, block, mute, un-connect, pause
enable: set, start, allow, un-mute, connect, use, resume
start: run, play, resume
play: resume, go, change, run, skip
send: schedule, forward, reply, share, tell, submit, move, pay, invite, publish
tell: reply, remind, comment, translate
complete: type, close, submit
convert: view, replace, calculate
accept: allow, sign
reject: block, cancel, ignore
push: upload, publish, send, sync
pull: download, get, sync, upgrade
join: go, type, call, open, connect, add
leave: log out, hang up
connect: add, set, use, attach, join
un-connect: delete, cancel, stop, un-link, leave
un-mount: delete, un-connect
mount: connect, attach, open
un-subscribe: stop, leave, delete, disable
un-publish: delete, hide
un-star: un-bookmark, un-like
un-bookmark: un-like
un-assign: delete
un-share: stop, block
un-block: allow
share: invite, allow, publish
skip: go
sort: show, view, change
filter: show
replace: convert, rename
translate: convert
upgrade: install, refresh
reset: restore
refresh: sync
sync: back up
schedule: invite, get, remind
pay: move
move: change
scroll: move
resize: crop, set
rotate: flip
indent: increase, move
un-indent: decrease
expand: show
collapse: hide, close, minimize
mute: block
protect: encrypt
un-protect: un-encrypt
record: start, create
scan: view, find
archive: move
bookmark: pin
call: start
compile: create, run
deploy: publish, upload, push, install
sleep: pause
submit: save, upload, send, publish
copy: save, back up
sign: add
rent: schedule, buy
confirm: accept, view, submit
register: subscribe, join
snooze: pause, schedule
rate: star, comment, like
wake: set, remind, create
attach: add, upload
assign: set, add
align: centre
upload: send, publish, share, save, back up
restart: reset, refresh
merge: group
un-merge: un-group
highlight: star
reply: comment, type, create
forward: share
save: export, download, bookmark, back up, convert
export: convert, download
get: download, buy, install, calculate, count, sum, un-compress, schedule, export, go
star: bookmark, like
follow: subscribe
un-follow: un-subscribe
buy: schedule, pay
calculate: sum, average, count, convert
sum: count, summarize
link: connect
increase: zoom in, resize, maximize, expand
decrease: zoom out, resize, minimize, compress
restore: undo, reset
lock: protect, freeze, block, encrypt
un-lock: un-protect, un-freeze, allow, un-encrypt
freeze: pin
un-freeze: un-pin
compress: archive
"""

# These mean the same for a feature such as the ruler, but not for a row or a file.
ALIKE_FOR_FEATURES = """
enable, show, open, add, start, allow, set, make, use, view, restore,
    create, get, select, change, accept, resume, type
disable, hide, close, delete, stop, block, cancel, un-select, leave, reject, pause
"""

# These can stand for almost any action: "put it on the drive".
EMPTY = "make, get, use, say, confirm"
# These say little by themselves, so only a request that otherwise agrees is told apart by one.
VAGUE = f"{EMPTY}, set, change, go, click, select, view, find, open, start, type, show, add, create"
# These lead up to the task when another verb follows.
PREPARING = "open, go, find, select, click, view, get, use, log in, scroll, start, confirm"
# No vague word asks for one of these.
WEIGHTY = "delete, cancel, un-install, reset, shut down"
# These take something from one place to another.
CARRYING = "copy, move, convert, translate, sync, paste"
# In "add a filter" and "remove the filter" the action is named by the noun.
GIVING = "resume, add, create, make, set, change, enable, open, use, get, send, start, type, move, run"
TAKING = "delete, cancel, disable, stop, close, undo"
NEGATIVE = f"{TAKING}, hide, block, mute"
NAMED_BY_NOUN = """
enable, disable, show, hide, increase, decrease, star, bookmark, bold, italic, underline, strike, highlight,
filter, sort, mute, pin, lock, un-lock, freeze, protect, encrypt, wrap, indent, merge, reply, back up, like,
follow, subscribe, share, sync, select, delete, archive, sum, average, forward, block, log in, rate, centre,
complete, mark unread, mark spam, connect, accept, reject, allow
"""
