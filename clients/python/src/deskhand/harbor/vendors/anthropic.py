"""Anthropic's Messages API."""

from typing import Any

import anthropic

from deskhand.harbor.vendors.conversation import Conversation, Json, Variables, failure

# Without a time-out of its own, the SDK refuses a large max_tokens unless the answer is streamed.
ANSWER_SECONDS = 900


class Chat(Conversation):
    KEY_VARIABLE = "ANTHROPIC_API_KEY"

    def begin(self, instruction: str, key: str, variables: Variables) -> None:
        url = variables("ANTHROPIC_BASE_URL")
        self._client = anthropic.AsyncAnthropic(api_key=key, base_url=url, timeout=ANSWER_SECONDS)
        self._messages: list[Any] = [{"role": "user", "content": instruction}]

    async def ask(self) -> Json:
        betas = self.declared["betas"]
        try:
            message = await self._client.messages.create(
                model=self.model,
                max_tokens=self.max_tokens,
                tools=self.declared["tools"],
                messages=self._messages,
                cache_control={"type": "ephemeral"},
                extra_headers={"anthropic-beta": ",".join(betas)} if betas else None,
            )
        except anthropic.APIError as error:
            raise failure(getattr(error, "status_code", None), error) from error
        usage = message.usage
        cached = usage.cache_read_input_tokens or 0
        read = usage.input_tokens + cached + (usage.cache_creation_input_tokens or 0)
        self.count(read=read, cached=cached, written=usage.output_tokens)
        content = [block.to_dict() for block in message.content]
        self._messages.append({"role": "assistant", "content": content})
        return {"content": content}

    def answer(self, results: Json) -> bool:
        self._messages.append({"role": "user", "content": results["content"]})
        self.pictures += [block for it in results["content"] for block in it["content"] if block["type"] == "image"]
        return bool(results["content"])

    def blank(self, picture: Json) -> None:
        picture.clear()
        picture.update(type="text", text="(An older picture.)")

    async def aclose(self) -> None:
        await self._client.close()
