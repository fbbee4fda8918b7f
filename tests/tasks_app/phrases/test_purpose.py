from tests.tasks_app.phrases.helpers import read, shown, table


@table(
    "text, intent, title",
    """
    请在明天上午10点提醒我给张三打电话，谢谢          | reminder | 给张三打电话
    20分钟以后叫我起床                                | reminder | 起床
    能不能明天9点提醒我交费？                         | reminder | 交费
    不要忘了明天9点提醒我吃药                         | reminder | 吃药
    提醒我明天取消会员                                | reminder | 取消会员
    帮我设个明天7点的闹钟                             | reminder | 闹钟
    提醒我买牛奶                                      | reminder | 买牛奶
    七分钟后叫我                                      | reminder |
    明天下午三点有个会议                              | event    | 会议
    周五晚上和朋友吃饭                                | event    | 和朋友吃饭
    下周五之前要完成项目报告                          | deadline | 完成项目报告
    周五下班前交报销单                                | deadline | 交报销单
    remind me in 2 minutes to stretch                 | reminder | stretch
    Can you remind me to call Bob at 5?               | reminder | call Bob
    REMIND ME AT 9AM TO Mail <li@example.com>         | reminder | Mail <li@example.com>
    don't let me forget to cancel the trial on Friday | reminder | cancel the trial
    wake me up at 6                                   | reminder | wake me up
    I have a dentist appointment on Friday at 2pm     | event    | dentist appointment
    the essay is due tomorrow                         | deadline | the essay
    I need to renew the visa by Monday                | deadline | renew the visa
    """,
)
def test_a_request_gives_its_intent_and_a_clean_title(text, intent, title):
    assert (read(text).intent, read(text).rest) == (intent, title)


@table(
    "text",
    """
    今天天气怎么样
    明天有什么安排
    明天开会吗
    明天的会取消了
    昨天开了个会
    我现在在开会
    取消明天的提醒
    取消明天提醒我吃药
    不用提醒我明天开会了
    你会提醒我吧？
    你昨天怎么没提醒我
    老板叫我明天加班
    以后叫我小王
    what's on tomorrow?
    I was tired yesterday
    see you tomorrow
    I have a headache today
    the meeting tomorrow is cancelled
    don't remind me at 9
    did you remind me at 9?
    cancel my reminder for tomorrow
    remind me what I have tomorrow
    you remind me of my aunt
    """,
)
def test_chat_that_only_mentions_a_time_has_no_intent(text):
    assert read(text).intent is None


def test_a_long_message_keeps_every_character_of_its_title():
    title = "check " + "the list, item by item, " * 150 + "to the end"

    reading = read(f"remind me in 5 minutes to {title}")

    assert (shown(reading.at), reading.rest) == ("03-04 10:05", title)
