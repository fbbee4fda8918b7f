"""The small words around a time, and the words that only look like one."""

from tasks_app.phrases.english.days import MONTH, WEEKDAY
from tasks_app.phrases.english.numbers import NUMBER, ORDINAL, TEN_UP, UNIT, WHOLE_WORDS
from tasks_app.phrases.language import Wording
from tasks_app.phrases.rules import Rules, Weight

rules = Rules(WHOLE_WORDS)

rules.ignores(
    r"good (?:morning|afternoon|evening|night)|(?:movie|date|game|quiz) night|usa today|for now|now that",
    r"(?:room|gate|floor|page|chapter|line|bus|route|table|flat|unit|version|platform|terminal|no\.|number|size|verse)"
    r" \d+(?:[.:/-]\d+)*(?![.:]\d| ?[ap]\.?m\b)",
    rf"(?:look(?:ing)? at|at least|at most|one by|(?:up|down|increase|reduce|multiply"
    rf"|divide)d? by) {NUMBER}(?!:| ?[ap]m)",
)
rules.doubts(
    rf"(?:in|after) (?:a few|few|several|some|a bit|a while|a moment|{NUMBER} ?(?:-|to|or) ?{NUMBER})(?: {UNIT})?",
    rf"in {NUMBER} (?:business|working|work) days?|in \d+(?=$|[,.!?]| to\b)|in \S+ hundred \w+",
    rf"(?:mid|early|late)[- ](?:week|month|year|{MONTH})",
    rf"{ORDINAL} {WEEKDAY}|\d\d? {MONTH} \d\d(?=$|[,.!?])|the day after next|the {WEEKDAY} (?:before|after)",
    r"except|excluding|apart from|but not|o'? ?clock|\d+(?:[:.]\d+)? ?[ap]m",
    r"(?:next|this|end of(?: the)?) (?:quarter|spring|summer|autumn|fall|winter|term|semester)|lunar",
)
rules.doubts("later(?: on)?(?! at)|soon|someday|one day", weight=Weight.NAME)
rules.doubts(
    "(?:end|start|beginning|middle) of(?: the)?",
    rf"every|each|other|not|after|the last|{UNIT}|fortnight|january|february|july|september",
    "october|november|december",
    weight=Weight.BESIDE,
)
rules.doubts(
    rf"or {NUMBER}|(?:and|to) {NUMBER}(?=$|[,.]| to\b)|\d{{3,4}}(?=$|[,.]| to\b)|{TEN_UP}(?=$|[,.])",
    weight=Weight.AFTER,
)

_POLITE = r"(?:(?:please|pls|can you|could you|would you|will you|just|also|and|i(?: need| want|'d like) you to),? )"

WORDING = Wording(
    glue=r"(?:at |on )?(?:around|about)|at|on|of|in|for|on the|the|by|@|\(|\)",
    lead_in=(
        r"(?:\b(?:(?:is |are )?due(?: on| by| at)?|no later than|(?<!stop )(?<!drop )(?<!come )by|before|until|till?"
        r"|for|(?:starting|beginning)(?: on| at| from)?|from|at(?: around| about)?|around|later|some ?time)|@)(?: the)?"
    ),
    date_lead_in=r"\b(?:on(?: the)?|next)",
    tail=r"\)|sharp\b|at the latest\b|or so\b|onwards?\b",
    since=r"\b(?:(?:starting|beginning|starts)(?: on| from)?|from)",
    since_after=r"onwards?\b",
    until=r"\b(?:until|till?|through|thru|ending(?: on)?|to)|-",
    also=r"\band(?: again)?(?: at)?|&",
    rival=r"\b(?:and|or|then|again|no|not|wait|actually|sorry|i mean|make (?:it|that)|rather|instead|also)|&",
    possessive=r"'s\b",
    topic=r"\b(?:about|re|regarding|the)",
    request=(
        rf"\b{_POLITE}{{0,3}}(?:(?:remind|ping|nudge|alert|notify|buzz) (?:me|us)(?: again)?|wake me(?: up)?"
        r"|(?:set|add|create|make|schedule)(?: up)?(?: me)? (?:an? )?(?:reminder|alarm|timer)"
        r"|(?:don'?t|do not) (?:let me )?forget|(?<!i )(?<!you )remember(?= to)|^reminder)\b"
    ),
    request_link=r"[,:]? ?(?:to|that|about|of|for)\b",
    alarm="wake|alarm|timer",
    call_off=(
        r"^(?:please |can you |could you )?(?:cancel|delete|remove|clear|stop|move|change"
        r"|reschedule|postpone|show|list)\b"
        r"(?!.*\bremind (?:me|us))"
        r"|\b(?:don'?t|do not|never|no need to|didn'?t|did you|why|stop|won'?t|you'?ll"
        r"|you will|forgot to|(?<!want )(?<!need )"
        r"(?:they|you|things|songs?|would|that|these|those)(?<!can you)(?<!could you)(?<!would you)(?<!will you))"
        r"(?: (?:you|ever|need to|have to|bother to|not|always|didn'?t you"
        r"|did you))? (?:remind|ping|wake|alert|notify|set)\b"
        r"|\bremind me (?:again )?(?:what|who|why|how|where|which|when (?:is|the|my|we))\b"
    ),
    chat=(
        r"\?|^(?:what|when|where|who|why|how|which|is|are|am|do|does|did|was|were|should|shall|any)\b"
        r"|\b(?:was|were|had|did|went|maybe|might|perhaps|if|wish|hope|no(?! later)|not|never|cancel\w*|moved|postponed"
        r"|already|finished|hate|love|nervous|excited|tired)\b|n't\b"
    ),
    due_before=r"(?:is |are )?due|by|before|no later than|within",
    due_after=r"at the latest",
    duty=r"\b(?:due|deadline|(?:need to|have to|must) (?:finish|submit|complete|hand in|send|pay|file))\b",
    event=(
        r"\b(?:meet(?:ing)?|appointment|appt|interview|dentist|doctor|(?:lunch|dinner"
        r"|breakfast|coffee|drinks|call) with"
        r"|^(?:lunch|dinner)|party|flight|train|class|lecture|exam|concert|wedding"
        r"|birthday|conference|stand-?up|workshop"
        r"|lesson|session|haircut|reservation|webinar|demo|sync|1:1|(?:i|we) have an?|^schedule)\b"
    ),
    opening=(
        r"(?:please|pls|hey|hi|ok|okay|amaya|me|to(?= )|(?:i|we) (?:have|'ve got) (?:an?|to)|(?:i"
        r"|we) (?:need to|must)|there(?:'s| is) an?"
        r"|schedule an?)\b(?!-)"
    ),
    closing=r"\b(?:please|pls|thanks|thank you|is|are)\b\??|\?",
)
