"""The wire formats of the model APIs. An instance reads one request and writes its answer."""

import functools
import json
import time
import uuid

INPUT_TOKENS, OUTPUT_TOKENS = 100, 20


class Protocol:
    """`stream(reply)` gives three lists of events: for the text, for the calls, and for the end."""

    def __init__(self, path, request):
        self.path = path
        self.request = request

    @property
    def is_streamed(self):
        return bool(self.request.get("stream"))

    def tools(self):
        """The tools on offer. A request with none is no turn: it asks for a title or the like."""
        return self.request.get("tools") or []

    def schema(self):
        """The JSON schema that the answer has to fit, if there is one."""

    def prompts(self, text):
        """The parts of a user's message that may name a script. Programs add lines of their own."""
        return text.splitlines()

    def history(self):
        """(role, text) for each part of the conversation. A role is user, assistant or tool."""
        for message in self.request["messages"]:
            yield from _parts(message["role"], message.get("content"))

    def error(self, refusal):
        return {"error": {"code": refusal.status, "type": refusal.kind, "message": refusal.message}}


class Messages(Protocol):
    """Anthropic's, for Claude Code."""

    is_streamed = True

    def prompts(self, text):
        return [text]

    def error(self, refusal):
        return {"type": "error", "error": {"type": refusal.kind, "message": refusal.message}}

    def stream(self, reply):
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        message = {"id": _new_id("msg_"), "type": "message", "role": "assistant", "content": []}
        message |= {"model": self.request["model"], "stop_reason": None, "usage": usage}
        text, calls = [_named("message_start", message=message)], []
        if reply.text:
            delta = {"type": "text_delta", "text": reply.text}
            text += self._block(0, {"type": "text", "text": ""}, delta)
        for index, (name, arguments) in enumerate(reply.calls, start=1 if reply.text else 0):
            start = {"type": "tool_use", "id": _new_id("toolu_"), "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
            calls += self._block(index, start, delta)
        stop = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
        end = [_named("message_delta", delta=stop, usage=usage), _named("message_stop")]
        return text, calls, end

    def _block(self, index, start, delta):
        return [
            _named("content_block_start", index=index, content_block=start),
            _named("content_block_delta", index=index, delta=delta),
            _named("content_block_stop", index=index),
        ]


class Responses(Protocol):
    """OpenAI's newer one, for Codex. A call's arguments may be a string, as a patch is."""

    def tools(self):
        groups = super().tools() + [t for i in self.request["input"] for t in i.get("tools", [])]
        return [tool for group in groups for tool in group.get("tools", [group])]

    def schema(self):
        return (self.request.get("text") or {}).get("format", {}).get("schema")

    def history(self):
        for item in self.request["input"]:
            if "call_id" in item:
                yield "tool" if item["type"].endswith("_output") else "assistant", ""
            elif item.get("role") in ("user", "assistant"):
                yield from _parts(item["role"], item["content"])

    def stream(self, reply):
        response, items = {"id": _new_id("resp_")}, [self._call(*call) for call in reply.calls]
        text = [_named("response.created", response=response)]
        if reply.text:
            message = {"type": "message", "role": "assistant", "id": _new_id("msg_"), "content": []}
            text += [
                _named("response.output_item.added", output_index=0, item=message),
                _named("response.output_text.delta", item_id=message["id"], delta=reply.text),
            ]
            items.insert(0, message | {"content": [{"type": "output_text", "text": reply.text}]})
        calls = [
            _named("response.output_item.done", output_index=index, item=item)
            for index, item in enumerate(items)
        ]
        usage = _usage("input_tokens", "output_tokens", "total_tokens")
        return text, calls, [_named("response.completed", response=response | {"usage": usage})]

    def _call(self, name, arguments):
        offered = {tool.get("name") for tool in self.tools()}
        if name not in offered and "exec" in offered:  # this model calls tools from JavaScript
            name, arguments = "exec", f"text(await tools.{name}({json.dumps(arguments)}));"
        call = {"call_id": _new_id("call_"), "name": name}
        if isinstance(arguments, str):
            return call | {"type": "custom_tool_call", "input": arguments}
        return call | {"type": "function_call", "arguments": json.dumps(arguments)}


class ChatCompletions(Protocol):
    """OpenAI's older one, for opencode and Copilot."""

    def whole(self, reply):
        message = {"role": "assistant", "content": reply.text, "tool_calls": self._calls(reply)}
        return self._ending(reply, "chat.completion", message=message)

    def stream(self, reply):
        kind = "chat.completion.chunk"
        text = self._answer(kind, delta={"role": "assistant", "content": reply.text})
        calls = [self._answer(kind, delta={"tool_calls": [call]}) for call in self._calls(reply)]
        end = self._ending(reply, kind, delta={})
        return [_data(text)], [*map(_data, calls)], [_data(end), "data: [DONE]\n\n"]

    def _calls(self, reply):
        functions = ({"name": name, "arguments": json.dumps(args)} for name, args in reply.calls)
        return [
            {"index": index, "id": _new_id("call_"), "type": "function", "function": function}
            for index, function in enumerate(functions)
        ]

    def _ending(self, reply, kind, **choice):
        answer = self._answer(kind, finish_reason="tool_calls" if reply.calls else "stop", **choice)
        return answer | {"usage": _usage("prompt_tokens", "completion_tokens", "total_tokens")}

    def _answer(self, kind, **choice):
        answer = {"id": f"chatcmpl-{self._id}", "object": kind, "created": int(time.time())}
        choices = [{"index": 0, "finish_reason": None, **choice}]
        return answer | {"model": self.request["model"], "choices": choices}

    @functools.cached_property
    def _id(self):
        return _new_id("")


class GenerateContent(Protocol):
    """Google's, for Gemini."""

    @property
    def is_streamed(self):
        return ":stream" in self.path

    def tools(self):
        return [tool for group in super().tools() for tool in group.get("functionDeclarations", [])]

    def schema(self):
        config = self.request.get("generationConfig", {})
        return config.get("responseJsonSchema") or config.get("responseSchema")

    def history(self):
        for content in self.request["contents"]:
            yield from _parts(
                "assistant" if content["role"] == "model" else "user", content["parts"]
            )

    def whole(self, reply):
        return self._answer([{"text": reply.text}], finishReason="STOP")

    def stream(self, reply):
        text = [self._answer([{"text": reply.text}])] if reply.text else []
        calls = [self._answer([{"functionCall": {"name": n, "args": a}}]) for n, a in reply.calls]
        end = [self._answer([{"text": ""}], finishReason="STOP")]
        return [[*map(_data, answers)] for answers in (text, calls, end)]

    def _answer(self, parts, **more):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **more}
        usage = _usage("promptTokenCount", "candidatesTokenCount", "totalTokenCount")
        return {"candidates": [candidate], "usageMetadata": usage}


BY_PATH = {
    "/messages": Messages,
    "/responses": Responses,
    "/chat/completions": ChatCompletions,
    ":generateContent": GenerateContent,
    ":streamGenerateContent": GenerateContent,
}
"""By the end of the request's path."""


def _parts(role, content):
    """A part with no text, such as a tool's result, counts as the tool's unless it is the model's."""
    for part in content if isinstance(content, list) and content else [{"text": content or ""}]:
        yield role if "text" in part or role == "assistant" else "tool", part.get("text", "")


def _usage(*names):
    return dict(
        zip(names, (INPUT_TOKENS, OUTPUT_TOKENS, INPUT_TOKENS + OUTPUT_TOKENS), strict=True)
    )


def _new_id(prefix):
    return prefix + uuid.uuid4().hex


def _data(value):
    return f"data: {json.dumps(value)}\n\n"


def _named(kind, **fields):
    return f"event: {kind}\n{_data({'type': kind, **fields})}"
