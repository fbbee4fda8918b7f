"""What shows that words are about a medicine: the user saying so, or a name that only a drug can have."""

import re

# Generic names are built on stems, which no everyday word has. Brand names and the rest are not recognised.
DRUG_NAME = (
    r"\b\w+(?:cillin|mycin|cycline|floxacin|azole|statin|sartan|olol|dipine|profen|formin)\b|"
    r"\bcef\w+(?:in|ime|one|ir|or|il)\b|[莫苄唑]西林|霉素|头孢|沙星|他汀|沙坦|[托索替]洛尔|洛芬|双胍"
)
_IS_ONE = r"(?:(?:'s|’s| is)(?P<en> not|n['’]t)? (?:an? |my )?medic(?:ine|ation)|(?P<zh>不)?是(?:一?种)?药物?)"
_CLAUSE = re.compile(rf"(?:\s*[,;.，；。(（—]| -| and)\s*(?:it|that|this|[这那它]个?)?{_IS_ONE}[)）.。!！\s]*$", re.I)
_STATEMENT = re.compile(rf"(?P<name>[^,，?？]{{0,60}}?){_IS_ONE}[.。!！\s]*", re.IGNORECASE)


def split_medicine_clause(text: str) -> tuple[str, bool | None]:
    """The text without a closing ", it's a medicine" or "，这不是药", and what that said."""
    if not (found := _CLAUSE.search(text, max(1, len(text) - 60))):
        return text, None
    return text[: found.start()], not (found["en"] or found["zh"])


def medicine_statement(text: str) -> tuple[str, bool] | None:
    """The name in "warfarin is a medicine", and whether it is said to be one."""
    found = _STATEMENT.fullmatch(text.strip())
    return (found["name"], not (found["en"] or found["zh"])) if found else None
