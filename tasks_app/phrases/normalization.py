"""One spelling for rules to match, with a way back to what the user typed."""

import re
import string
from collections.abc import Iterable

Span = tuple[int, int]

_TRADITIONAL = "後週禮點時間鐘鍾個兩這號農曆歷陰陽閏臘節過來當現準幾數內從開結為連續約於們請幫記訂設別沒嗎麼會議見錄"
_SIMPLIFIED = "后周礼点时间钟钟个两这号农历历阴阳闰腊节过来当现准几数内从开结为连续约于们请帮记订设别没吗么会议见录"
_TRADITIONAL += (
    "國慶聖誕兒師親婦勞動樹軍萬驚蟄穀滿種處東紐倫臺灣磯舊爾韓飯覺鬧雙單頭務須報刪遲說對還達課試飛機醫給瞓淩聽晝"
)
_SIMPLIFIED += (
    "国庆圣诞儿师亲妇劳动树军万惊蛰谷满种处东纽伦台湾矶旧尔韩饭觉闹双单头务须报删迟说对还达课试飞机医给睡凌听昼"
)

# Every entry maps one character to one character, which `str.lower` and NFKC do not promise.
_FOLD: dict[int, str | int] = {
    **{code: chr(code - 0xFEE0).lower() for code in range(0xFF01, 0xFF5F)},  # Full-width forms.
    **str.maketrans(string.ascii_uppercase, string.ascii_lowercase),
    **str.maketrans(_TRADITIONAL, _SIMPLIFIED),
    **str.maketrans("\t\r\n\u00a0\u2009\u202f\u3000’‘–—−〜∶〇\\", "       ''---~:零/"),
}
_READ_AT_EACH_END = 500
_CLAUSE_END = re.compile(r"[,;!?。]|\. ")
_NEEDLESS_SPACE = re.compile(
    r"(?<= ) |(?<=[\u3400-\u9fff]) (?=\d)|(?<=\d) (?=[\u3400-\u9fff])"
    r"|(?<=\d) (?=[.:] \d)|(?<=\d [.:]) (?=\d)| (?=/ )|(?<= /) "  # "3 : 30", "May / 2".
)


def _middle(text: str) -> range:
    """People put the time at one end of a long message, so its middle is never searched."""
    if len(text) <= 2 * _READ_AT_EACH_END:
        return range(0)
    # Cut between clauses where there are any, so that half a time is not taken for the whole.
    first = _CLAUSE_END.search(text, _READ_AT_EACH_END - 100, _READ_AT_EACH_END)
    last = _CLAUSE_END.search(text, len(text) - _READ_AT_EACH_END, len(text) - _READ_AT_EACH_END + 100)
    return range(first.end() if first else _READ_AT_EACH_END, last.start() if last else len(text) - _READ_AT_EACH_END)


class Sentence:
    """`folded` is lower-case, half-width and simplified, with no needless spaces. Spans refer to it."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        folded = typed.translate(_FOLD)
        dropped = {*_middle(folded), *(space.start() for space in _NEEDLESS_SPACE.finditer(folded))}
        self._origins = [index for index in range(len(typed)) if index not in dropped]
        self.folded = "".join(folded[index] for index in self._origins)

    def outside(self, spans: Iterable[Span]) -> list[str]:
        """The stretches of typed text that the spans leave."""
        stretches, position = [], 0
        for start, end in sorted(spans):
            stretches.append(self.typed[position : self._origins[start]])
            position = max(position, self._origins[end - 1] + 1)
        return [*stretches, self.typed[position:]]
