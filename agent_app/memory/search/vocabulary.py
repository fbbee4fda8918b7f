"""The word lists that search relies on."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_STOP_WORDS = _words("""
    a about after again all also am an and any anything are as at be because been before being both but by can could
    did do does doing done during each either ever for from had has have having he her here hers herself him himself
    his how i if in into is it its itself just me might mine more most much must my myself of off on once only onto or
    other our ours ourselves out over own same shall she should so some something such than that the their theirs them
    themselves then there these they this those through to too until up upon us very was we were what when where
    whether which while who whom whose why will with would you your yours yourself
""")

# Words that frame a question rather than name its topic: "what kind of dog did I mention?"
QUESTION_FRAMES = "kind type sort many mention say tell talk remember recall describe likely"

CHINESE_STOP_WORDS = _words("""
    什么时候 为什么 怎么样 是不是 有没有 记不记得 还记得 来着 什么 怎么 哪里 哪儿 哪个 哪些 哪天 哪家 多少 多久 如何
    是否 我们 你们 他们 她们 这个 那个 一个 一下 之前 以前 上次 说过 提过 提到 请问 可以 应该
    我 你 您 他 她 它 的 了 吗 呢 吧 啊 呀 嘛 是 在 和 与 把 被 也 都 就 这 那 哪 谁 啥 几
""")

# Words that place a remark in time, and so may answer "when?"
TIME_WORDS = """
    yesterday today tonight tomorrow ago last next since recently week weekend month year
    monday tuesday wednesday thursday friday saturday sunday spring summer autumn winter
    january february march april june july august september october november december
    昨天 今天 明天 前天 后天 上周 下周 周末 去年 今年 明年 月 号 点
"""

# What a suffix stripper cannot see: each line is a word, then its irregular forms.
_IRREGULAR = """
    become became, begin began begun, bite bitten, blow blew blown, break broke broken, bring brought, build built,
    buy bought, catch caught, choose chose chosen, come came, dig dug, draw drew drawn, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
    hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, learn learnt, leave left,
    lend lent, lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, run ran, say said, see saw seen,
    sell sold, send sent, shoot shot, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent,
    stand stood, steal stole stolen, swim swam swum, take took taken, teach taught, tear tore torn, tell told,
    think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn, win won,
    write wrote written, child children kid kids, person people, man men, woman women, foot feet, tooth teeth,
    mouse mice, wife wives, knife knives, mother mom mum, father dad, grandmother grandma, grandfather grandpa,
    photo photos picture pictures pic pics, favorite favourite fave fav, color colour, allergy allergic
"""
IRREGULAR_FORMS = {form: word for word, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
