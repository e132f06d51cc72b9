"""Step 4: for a yes-or-no or an either-or question, read which side the reply takes."""

from spokenqa_metrics.free_text.conclusions import ReadReply
from spokenqa_metrics.free_text.gold import Wanted, places_of_word
from spokenqa_metrics.free_text.statements import Statement
from spokenqa_metrics.free_text.tokens import Role, Token
from spokenqa_metrics.free_text.verdict import Verdict, differs

_STANCES = frozenset([Role.YES, Role.NO])
_UNDECIDED = frozenset([Role.HEDGE, Role.ASIDE, Role.UNSURE])
_SAYS = {
    (True, True): Verdict(True, "says yes"),
    (False, False): Verdict(True, "says no"),
    (True, False): Verdict(False, "says yes, wants no"),
    (False, True): Verdict(False, "says no, wants yes"),
}


def yes_or_no(reply: ReadReply, wanted: Wanted) -> Verdict | None:
    """The verdict where the gold answer is yes or no, and None for any other."""
    gold = wanted.gold
    if not _STANCES.isdisjoint(gold[0].roles) and Role.PAUSE in gold[1].roles:
        wants = Role.YES in gold[0].roles
        says = _stance(reply, wanted.question)
    elif wanted.only_repeats_the_question and Role.PAUSE in reply.opening[1].roles and not _options(wanted.question):
        wants = not gold.negated  # The gold answer says "It is open", and the reply may say "Yes".
        says = _stance_at(reply.opening, 0)
        if says is None:
            return None
    else:
        return None
    if says is None:
        return Verdict(False, "says neither yes nor no")
    return _SAYS[says, wants]


def _stance(reply: ReadReply, question: Statement) -> bool | None:
    """A conclusion decides, then a plain yes or no, then a sentence that affirms or denies what was asked."""
    for conclusion in reply.conclusions:
        for stance in (_plain_stance(conclusion), _restated_stance(conclusion, question, in_full=True)):
            if stance is not None:
                return stance
    for statement in reply.statements:
        if (stance := _plain_stance(statement)) is not None:
            return stance
    for statement in reply.statements:
        for sentence in statement.sentences():
            if (stance := _restated_stance(sentence, question, in_full=False)) is not None:
                return stance
    return None


def _plain_stance(said: Statement) -> bool | None:
    stances = (_stance_at(said, place) for place in range(len(said.tokens)))
    return next((stance for stance in stances if stance is not None), None)


def _stance_at(said: Statement, place: int) -> bool | None:
    """True for a word that says yes, False for one that says no, and None for the "no" of "no charge"."""
    token, before, after = said[place], said[place - 1], said[place + 1]
    if _STANCES.isdisjoint(token.roles) or said.clause_is_set_aside(place) or _is_offered(said, place):
        return None
    if Role.AND in before.roles | after.roles and _STANCES <= said[place - 2].roles | token.roles | said[place + 2].roles:
        return None
    says_yes = Role.YES in token.roles
    if Role.NOT in before.roles - _STANCES or (says_yes and Role.NOT in after.roles):
        return not says_yes
    opens_a_clause = Role.PAUSE in before.roles and token.run == 1 and (says_yes or not after.content)
    if Role.PAUSE in after.roles or opens_a_clause or (token.content and after.key == "that"):
        return says_yes
    return None


def _restated_stance(sentence: Statement, question: Statement, *, in_full: bool) -> bool | None:
    """Reads "It does not" and "The shop is open", which answer without a yes or a no."""
    if not sentence.roles.isdisjoint([Role.UNSURE, Role.HEDGE, Role.OR]) or sentence.tokens[-1].text == "?":
        return None
    asked = [token for token in question.tokens if token.content]
    places = [place for token in asked for place in sentence.places_of(token)]
    places = [place for place in places if not sentence.clause_is_set_aside(place)]
    if not sentence.negated.isdisjoint(places):
        return bool(question.negated) and Role.NOT not in question[0].roles
    for token in asked:
        for place in sentence.places_of_opposite(token):
            return place in sentence.negated
    if in_full and not places:
        return None
    first_clause = _first_clause(sentence)
    if len(first_clause) > 1 and not any(sentence.is_new(token) for token in first_clause):
        return not any(Role.NOT in token.roles for token in first_clause)
    if asked and len(places) >= len(asked):
        return True
    return None


def _first_clause(sentence: Statement) -> list[Token]:
    length = 0
    while Role.PAUSE not in sentence[length].roles:
        length += 1
    return list(sentence.tokens[:length])


def either_or(reply: ReadReply, wanted: Wanted) -> Verdict | None:
    """The verdict where the question offers the gold answer among others. None leaves it to the next step."""
    if not wanted.only_repeats_the_question:
        return None
    options = _options(wanted.question)
    rivals = [option for option in options if not wanted.gold.places_of(option)]
    if not rivals or len(rivals) == len(options):
        return None
    sentences = [sentence for statement in reply.statements for sentence in statement.sentences()]
    plain = [sentence for sentence in sentences if sentence.roles.isdisjoint(_UNDECIDED)]
    # A reply that opens with a plain choice has answered. Any other is still weighing the options.
    opening = [sentence for sentence in sentences[:1] if sentence in plain]
    for sentence in [*reply.conclusions, *opening, *reversed(plain), *reversed(sentences)]:
        if (verdict := _choice(sentence, wanted, rivals)) is not None:
            return verdict
    return Verdict(False, "picks none of the options")


def _options(question: Statement) -> list[Token]:
    """The content word on each side of an "or", and before the commas that lead up to it."""
    options = []
    for place, token in enumerate(question.tokens):
        if Role.OR in token.roles:
            options += [word for word in question.tokens[place + 1 : place + 5] if _names(word)][:1]
            before = place - 1
            while before >= 0 and Role.STOP not in question[before].roles and place - before < 20:
                if _names(question[before]) and (before == place - 1 or question[before + 1].text == ","):
                    options.append(question[before])
                before -= 1
    return options


def _names(token: Token) -> bool:
    return token.content and Role.TITLE not in token.roles


def _choice(sentence: Statement, wanted: Wanted, rivals: list[Token]) -> Verdict | None:
    """The first option that a sentence asserts. To deny the only other option is to pick the gold one."""
    own = [at for place in wanted.places for at in places_of_word(wanted.gold, place, sentence)]
    own = [at for at in own if _is_an_option(sentence[at], wanted)]
    others = [at for rival in rivals for at in sentence.places_of(rival)]
    mentions = [at for at in sorted(own + others) if not sentence.clause_is_set_aside(at) and not _is_offered(sentence, at)]
    for at in mentions:
        if at not in sentence.negated:
            if at in own:
                return Verdict(True, "picks {wants}", wants=wanted.tokens)
            return differs([sentence[at]], wanted.tokens)
    for at in mentions:
        if at in own:
            return Verdict(False, "negates {wants}", wants=wanted.tokens)
        if len(rivals) == 1:
            return Verdict(True, "rules out {has}", has=rivals)
    return None


def _is_an_option(token: Token, wanted: Wanted) -> bool:
    return any(option.key == token.key or option.values == token.values != () for option in _options(wanted.question))


def _is_offered(said: Statement, place: int) -> bool:
    """Whether the word here is one side of an "or", and so only repeats the choice."""
    if place in said.negated:
        return False
    for step in (-1, 1):
        for distance in range(1, 4):
            token = said[place + step * distance]
            if Role.OR in token.roles:
                return True
            if Role.STOP in token.roles or Role.NOT in token.roles:
                break
    return False
