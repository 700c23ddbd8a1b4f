"""The headers name a form of a call that is not simulated in English. Here it becomes a message."""

from explorer.messages import Message, tr, tr_noop

# {name} is the header's first word or, after "The Matmul library's", its last.
_FORMS = {
    tr_noop("A BitMode struct"),
    tr_noop("A reduction by a pattern other than AR and RA"),
    tr_noop("A scalar of hifloat8_t, fp8_e8m0_t or an fp4 type"),
    tr_noop("An operator between tensors"),
    tr_noop("The Matmul library"),
    tr_noop("The Matmul library's {name}"),
    tr_noop("{name} by a Taylor series"),
    tr_noop("{name} by a tensor"),
    tr_noop("{name} by the mask register or by bytes, or with its scalar in a tensor"),
    tr_noop("{name} in A5's forms"),
    tr_noop("{name} into the mask register"),
    tr_noop("{name} of a tensor"),
    tr_noop("{name} of the high-level library"),
    tr_noop("{name} that converts a bias"),
    tr_noop("{name} with a BitMode struct"),
    tr_noop("{name} with a tensor"),
    tr_noop("{name} with an offset"),
    tr_noop("{name} with its scalar first, or in a tensor"),
    tr_noop("{name} with its scalar in a tensor"),
}


def as_message(form: str) -> str:
    """A bare name, such as Sort32, stays as it is."""
    first, *others = words = form.split(" ")
    for name in (first, words[-1]):
        for message_id in _FORMS:
            if message_id.format(name=name) == form:
                return Message(message_id, {"name": name})
    if len(others) == 2 and others[0] == "with":
        return tr("{name} with {argument}", name=first, argument=others[1])
    return form
