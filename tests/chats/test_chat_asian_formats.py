"""WeChat, QQ and LINE."""

import pytest
from chats.support import read, spoken, turns

from modeling_polar.chats import ChatWarning

pytestmark = pytest.mark.filterwarnings("error::modeling_polar.chats.ChatWarning")


@pytest.mark.parametrize(
    "header", ["2024-06-20 19:45:00 {}", "2024/6/20 下午 7:45:00 {}", "{} 2024-06-20 19:45:00"]
)
def test_wechat_text(tmp_path, header):
    blocks = [
        f"{header.format('小王')}\n几点到？\n2024-06-19 10:00:00 转发\n地点：东门",
        '2024-06-20 19:45:00 "小李" 撤回了一条消息',
        "2024-06-20 19:45:00\n小张加入了群聊",
        f"{header.format('小李')}\n八点\n引用:小王:几点到？",
    ]
    messages = read(tmp_path, "\n\n".join(blocks))
    assert turns(messages) == [
        ("小王", "几点到？\n2024-06-19 10:00:00 转发\n地点：东门"),
        (None, '"小李" 撤回了一条消息'),
        (None, "小张加入了群聊"),
        ("小李", "八点"),
    ]
    assert (messages[3]["reply_to"], messages[3]["timestamp"]) == ("0", "2024-06-20T19:45:00")


@pytest.mark.parametrize(
    ("rows", "speaker"),
    [
        (
            [
                "Type,StrContent,StrTime,Remark,NickName,Sender",
                "1,好,T,,小王,w1",
                "10000,撤回,T,,,",
                "3,<msg/>,T,,小王,w1",
            ],
            "小王",
        ),
        (["Type,IsSender,StrContent,StrTime", "1,1,好,T", "1e+04,0,撤回,T", "3,1,<msg/>,T"], "我"),
        (
            ["类型,发送人,时间,内容,备注", "文本,小王,T,好,", "系统消息,小王,T,撤回,", "图片,小王,T,[图片],"],
            "小王",
        ),
        (
            [
                "type_name,is_sender,talker,msg,CreateTime",
                "文本,0,w1,好,T",
                "系统通知,0,w1,撤回,T",
                "图片,0,w1,[图片],T",
            ],
            "w1",
        ),
    ],
)
def test_wechat_tables(tmp_path, rows, speaker):
    messages = read(
        tmp_path, "\n".join([rows[0], *(row.replace("T", "2024-06-20 19:45") for row in rows[1:])])
    )
    assert turns(messages) == [(speaker, "好"), (None, "撤回"), (speaker, "[图片]")]
    assert messages[0]["timestamp"] == "2024-06-20T19:45:00"


def test_qq(tmp_path):
    rule = "=" * 64

    def section(name, *said):
        body = "".join(f"2024-06-20 9:45:00 {sender}\n{text}\n\n" for sender, text in said)
        return f"{rule}\n消息分组:我的群聊\n{rule}\n消息对象:{name}\n{rule}\n\n{body}"

    group = section(
        "球队",
        ("【群主】小王(20001)", f"通知\n{rule}\n完"),
        ("系统消息(10000)", "小李加入本群"),
        ("小王<w@a.example>", ""),
        ("老王(20001)", "改名了"),
    )
    text = "消息记录（此消息记录为文本格式，不支持重新导入）\n\n" + group + section("小李", ("小李", "在吗"))
    messages = read(tmp_path, text)
    assert turns(messages) == [
        ("小王", f"通知\n{rule}\n完"),
        (None, "小李加入本群"),
        ("小王 (2)", ""),
        ("小王", "改名了"),
        ("小李", "在吗"),
    ]
    assert [m["channel"] for m in messages] == ["球队"] * 4 + ["小李"]


@pytest.mark.parametrize(
    ("day", "clock"),
    [
        ("2024/06/20(木)", "19:45"),
        ("2024/06/20（四）", "下午07:45"),
        ("Thu, 6/20/2024", "7:45 PM"),
        ("Thu, 20/06/2024", "07:45pm"),
        ("พฤ. 20/06/2567 BE", "19:45"),
        ("2024년 6월 20일 목요일", "오후 7:45"),
        ("2024.06.20 Thursday", "19.45"),
    ],
)
@pytest.mark.parametrize("title", ["", "[LINE] Lab\nSaved on: 2024/07/01 10:00\n\n"])
def test_line_locales(tmp_path, title, day, clock):
    rows = [
        'Mia Wu\t"say ""hi""\n\n2024/06/19\nthen go"',
        "\tKim joined the group.",
        "Kim unsent a message.",
        'Kim\t"ok"',
    ]
    messages = read(tmp_path, f"{title}{day}\n" + "".join(f"{clock}\t{row}\n" for row in rows))
    assert spoken(messages) == [("Mia Wu", 'say "hi"\n\n2024/06/19\nthen go'), ("Kim", '"ok"')]
    assert [m["timestamp"] for m in messages[-4:]] == ["2024-06-20T19:45:00"] * 4


def test_line_from_the_desktop_has_no_tabs(tmp_path):
    with pytest.warns(ChatWarning, match="one word"):
        messages = read(
            tmp_path, "2024.06.20 木曜日\n19:45 美穂 またね 明日\n2024.06.21 金曜日\n08:00 翔 おはよう\n"
        )
    assert turns(messages) == [("美穂", "またね 明日"), ("翔", "おはよう")]
    assert messages[1]["timestamp"] == "2024-06-21T08:00:00"
