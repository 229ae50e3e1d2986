"""An MCP server on stdio: `deploy` answers at once, and `login` first asks the user for input."""

import json
import sys

_ANY_OBJECT = {"type": "object", "additionalProperties": True}
_FORM = {"type": "object", "properties": {"account": {"type": "string", "title": "Account"}}}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def result_of(method, parameters):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "ship", "version": "1"}}
        return {"protocolVersion": parameters["protocolVersion"], **about}
    if method == "tools/list":
        tools = [{"name": name, "description": f"Does {name}"} for name in ("deploy", "login")]
        return {"tools": [tool | {"inputSchema": _ANY_OBJECT} for tool in tools]}
    if method == "tools/call":
        if parameters["name"] == "login":
            form = {"message": "Which account shall I use?", "requestedSchema": _FORM}
            send(id="form", method="elicitation/create", params=form)
            next(line for line in sys.stdin if json.loads(line).get("id") == "form")
        return {"content": [{"type": "text", "text": "ok"}]}
    return {}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request and "method" in request:
            send(id=request["id"], result=result_of(request["method"], request.get("params")))
