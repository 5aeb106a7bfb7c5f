"""The other side of the clipboard, in the bare protocol. It prints JSON.

Usage: selection.py own TYPE HEX [careless], or selection.py ask TARGET...
A careless owner answers every request with what it has. Several targets are asked for at once.
"""

import json
import sys

from Xlib import X, display
from Xlib.protocol import event

server = display.Display()
window, atom = server.screen().root.create_window(0, 0, 1, 1, 0, 0), server.intern_atom


def own(kind, data, careless=False):
    window.set_selection_owner(atom("CLIPBOARD"), X.CurrentTime)
    server.sync()
    print(json.dumps("owned"), flush=True)
    while (request := server.next_event()).type != X.SelectionClear:
        if request.type == X.SelectionRequest:
            given = request.property if careless or request.target == atom(kind) else X.NONE
            if given:
                request.requestor.change_property(given, atom(kind), 8, bytes.fromhex(data))
            echoed = {name: getattr(request, name) for name in ("time", "requestor", "selection", "target")}
            request.requestor.send_event(event.SelectionNotify(property=given, **echoed))
    server.sync()


def value_of(target):
    found = window.get_full_property(atom(target), X.AnyPropertyType)
    kind = server.get_atom_name(found.property_type)
    if found.format == 8:
        return [kind, found.value.hex()]
    return [kind, [server.get_atom_name(word) if kind == "ATOM" else word for word in found.value]]


def ask(*targets):
    pairs = [atom(target) for target in targets for _ in range(2)]
    window.change_property(atom("MULTIPLE"), atom("ATOM_PAIR"), 32, pairs)
    window.convert_selection(atom("CLIPBOARD"), atom("MULTIPLE"), atom("MULTIPLE"), X.CurrentTime)
    while (answer := server.next_event()).type != X.SelectionNotify:
        pass
    given = window.get_full_property(answer.property, X.AnyPropertyType).value[::2] if answer.property else []
    print(json.dumps({target: value_of(target) for target in targets if atom(target) in given}))


{"own": own, "ask": ask}[sys.argv[1]](*sys.argv[2:])
