"""The small words around a time, and the words that only look like one."""

from tasks_app.phrases.english.days import MONTH, WEEKDAY
from tasks_app.phrases.english.numbers import NUMBER, ORDINAL, TEN_UP, UNIT, WHOLE_WORDS
from tasks_app.phrases.language import Wording
from tasks_app.phrases.rules import Rules, Weight, either

rules = Rules(WHOLE_WORDS)

_NUMBERED = r"(?:room|gate|floor|page|chapter|verse|line|bus|route|table|flat|unit|version|platform|size|number|no\.)"

rules.ignores(
    "good (?:morning|afternoon|evening|night)|(?:movie|date|game|quiz) night",
    # The length of a meeting: "find 30 minutes on Friday".
    r"(?:find|grab|book|block|reserve|schedule|set up|need|have|spare|spend|do)(?: us| me)? "
    rf"(?:{NUMBER}|an|half an|a half)[ -](?:min(?:ute)?|hour)s?(?= (?:on|at|this|next|tomorrow|[a-z]+day)\b)",
    "all day(?= [a-z])|for now|now that|(?:the|some) sun|(?:i|we) sat",
    rf"{_NUMBERED} \d+(?:[.:/-]\d+)*(?![.:]\d| ?[ap]\.?m\b)",
    rf"(?:look(?:ing)? at|one by|(?:up|down|increase|reduce|multiply|divide)d? by) {NUMBER}(?!:| ?[ap]m)",
)
rules.doubts(
    # Rough, or in units that we do not count in.
    rf"(?:in|after) (?:a few|few|several|some|a bit|a while|a moment|{NUMBER} ?(?:-|to|or) ?{NUMBER})(?: {UNIT})?",
    rf"(?:in )?{NUMBER} (?:business|working|work) days?|(?:[a-z]+s|(?:{NUMBER}|an?) [a-z]+) from now(?! on)",
    r"in \d{1,3}(?=$|[,.!?]| to\b)|in \S+ hundred \w+",
    rf"(?:mid|early|late)[- ](?:week|month|year|{MONTH})",
    "(?:next|this|end of(?: the)?) (?:quarter|spring|summer|autumn|fall|winter|term|semester)",
    # Open to two readings.
    r"(?:first|second|latter) half of(?= (?:the |next |this )?(?:tomorrow|[a-z]*day|week|month|year))",
    rf"in {NUMBER} (?:mon|mths?)|next (?:business|working|work) day",
    rf"(?:the )?{ORDINAL} {WEEKDAY}|\d\d? {MONTH} \d\d(?=$|[,.!?])|the day after next|the {WEEKDAY} (?:before|after)",
    # A misspelt day, without which its hour would be read as today's.
    rf"(?!(?:{WEEKDAY}|weekday)\b)(?:mo|t[ueh]|we|f[ri]|s[au])[a-z]{{1,6}}d(?:ay|ya)",
    # A second request's day, which must not shift the first one's.
    r"(?:and|then) (?:again )?the (?:day|week) (?:before|after)(?= to\b)",
    # Exceptions, and the remains of a time that no rule could read.
    r"except|excluding|apart from|but not|lunar|o'? ?clock|\d+(?:[:.]\d+)? ?[ap]m",
)
rules.doubts("later(?: on)?(?! at)|soon|someday|one day", weight=Weight.NAME)
rules.doubts(
    rf"(?:end|start|beginning|middle) of|past|{NUMBER} (?:to|of|till?)(?= \d)",
    rf"every|each|other|not|after|the last|{UNIT}|fortnight|january|february|july|september",
    r"october|november|december|weekend(?= at \d)",
    rf"(?:{ORDINAL}|{NUMBER}) (?:through|thru|or)(?= (?:\d|{ORDINAL}))",
    weight=Weight.BESIDE,
)
rules.doubts(
    rf"or {NUMBER}|(?:and|(?<!it )to) {NUMBER}(?=$|[,.]| to\b)|\d{{3,4}}(?=$|[,.]| to\b)|{TEN_UP}(?=$|[,.])",
    rf"and a half|and {NUMBER} min\w*|\d\d?(?:h|-\d\d?)(?=$|[,.]| to\b)",
    rf"or (?:the )?{ORDINAL}|next$|eve(?=$|[,.]| to\b| at\b)",
    weight=Weight.AFTER,
)

_POLITE = r"(?:(?:please|pls|can you|could you|would you|will you|just|also|and|i(?: need| want|'d like) you to),? )"
_VERB = r"(?:remind|ping|nudge|alert|notify|buzz|wake|set)\b"
_ASKS = either(
    "(?:remind|ping|nudge|alert|notify|buzz) (?:me|us)(?: again)?|wake me(?: up)?",
    "(?:set|add|create|make|schedule)(?: up)?(?: me)? (?:an? )?(?:reminder|alarm|timer)|^reminder",
    "(?:don'?t|do not) (?:let me )?forget|(?<!i )(?<!you )remember(?= to)",
)

WORDING = Wording(
    glue=r"(?:at |on )?(?:around|about)|at|on|of|in|for|on the|the|by|@|\(|\)",
    lead_in=either(
        r"\b(?:(?:is |are )?due(?: on| by| at)?|no later than|(?<!stop )(?<!drop )(?<!come )by|before)(?: the)?",
        r"\b(?:until|till?|for|from|(?:starting|beginning)(?: on| at| from)?)(?: the)?",
        r"\b(?:at(?: around| about)?|around|later|some ?time)|@",
    ),
    date_lead_in=r"\b(?:on(?: the)?|next)",
    tail=r"\)|sharp\b|at the latest\b|or so\b|onwards?\b",
    since=r"\b(?:(?:starting|beginning|starts)(?: on| from)?|from)",
    since_after=r"onwards?\b",
    until=either(
        r"\b(?:until|till?|through|thru|ending(?: on)?|to)|-",
        r"\band (?:(?:goes|runs|lasts) (?:until|till?|to)|(?:ends|finishes)(?: on| at)?)",
    ),
    also=r"\band(?: again)?(?: at)?|&",
    rival=r"\b(?:and|or|then|again|no|not|wait|actually|sorry|i mean|make (?:it|that)|rather|instead|also)|&",
    possessive=r"'s\b",
    topic=r"\b(?:(?<!how )(?<!what )about|re|regarding|the)",
    request=rf"\b{_POLITE}{{0,3}}{_ASKS}\b",
    request_link=r"[,:]? ?(?:to|that|about|of|for)\b",
    alarm="wake|alarm|timer",
    call_off=either(
        rf"^{_POLITE}?(?:cancel|delete|remove|clear|stop|move|change|reschedule|postpone|show|list)\b(?!.*remind me)",
        rf"\b(?:don'?t|do not|never|no need to|didn'?t|won'?t|forgot to)(?: you| ever| (?:need|have) to)? {_VERB}",
        rf"\b(?:did|why did|why do|why would) you {_VERB}|\byou(?:'ll| will) {_VERB}",
        r"(?:^you|\b(?:they|things|songs|these|those)) (?:always )?remind\b",  # "You remind me of my aunt".
        r"\bremind me (?:again )?(?:what|who|why|how|where|which|when (?:is|the|my|we))\b",
    ),
    chat=either(
        r"\?|^(?:what|when|where|who|why|how|which|(?:is|are) (?:it|there|you|we|the)|am i|do|does|should|shall|any)\b",
        r"\b(?:was|were|had|did|went|already|finished|moved|postponed|cancel\w*)\b",
        r"\b(?:maybe|might|perhaps|if|wish|hope|no(?! later)|not|never)\b|n't\b",
        r"\b(?:hate|love|nervous|excited|tired)\b",
    ),
    due_before=r"(?:is |are )?due|by|before|no later than|within",
    due_after=r"at the latest",
    duty=r"\b(?:due|deadline|(?:need to|have to|must) (?:finish|submit|complete|hand in|send|pay|file))\b",
    event=either(
        r"\b(?:meet(?:ing)?|appointment|appt|interview|conference|stand-?up|workshop|webinar|demo|sync|1:1)\b",
        r"\b(?:dentist|doctor|haircut|reservation|flight|train|class|lecture|lesson|session|exam)\b",
        r"\b(?:party|concert|wedding|birthday|(?:lunch|dinner|breakfast|coffee|drinks|call) with|(?:i|we) have an?)\b",
        r"^(?:lunch|dinner|schedule)\b",
    ),
    remark=either(
        r"(?:is|are|will|would|works|suits|sounds|seems|ok|okay|then|see you)\b",
        r"(?:it|that|this|there|he|she|they|you|the|my|(?:i|we)(?:'ll| will| can| could))\b",
    ),
    put_off=r"\b(?:snooze|postpone|delay|move|push|reschedule|again)\b",
    put_off_filler=r"\b(?:it|this|that|the|reminder|back|to|until|till?|for|by|please|ok|okay|can you)\b",
    opening=either(
        r"(?:please|pls|hey|hi|ok|okay|amaya|me)\b(?!-)|(?:to|is)(?= )",
        r"(?:(?:i|we)(?: have|'ve got) (?:an?|to)|(?:i|we) (?:need to|must)|there(?:'s| is) an?|schedule an?)(?= )",
    ),
    closing=r"\b(?:please|pls|thanks|thank you|is|are)\b\??|\?",
)
