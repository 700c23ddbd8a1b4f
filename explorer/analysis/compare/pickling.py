"""A result may hold the user's own function or exception, which may not survive pickling.

Such an exception becomes a RuntimeError with its text. A fit of a lambda keeps its figures but
loses its program, so `explore` cannot play it.
"""

import pickle


def survives_pickling(value: object) -> bool:
    try:
        pickle.loads(pickle.dumps(value))
    except Exception:  # A user's class can raise anything here.
        return False
    return True
