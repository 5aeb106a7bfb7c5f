"""OpenAI's Responses API."""

from typing import Any

import openai

from deskhand.harbor.vendors.conversation import Conversation, Json, Variables, failure

BLACK_PIXEL_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


class Chat(Conversation):
    """It sends the whole history, since with previous_response_id no picture could be dropped."""

    KEY_VARIABLE = "OPENAI_API_KEY"

    def begin(self, instruction: str, key: str, variables: Variables) -> None:
        self._client = openai.AsyncOpenAI(api_key=key, base_url=variables("OPENAI_BASE_URL"))
        self._items: list[Any] = [{"role": "user", "content": instruction}]

    async def ask(self) -> Json:
        try:
            response = await self._client.responses.create(
                model=self.model,
                max_output_tokens=self.max_tokens,
                tools=self.declared["tools"],
                input=self._items,
                extra_body=self.declared["parameters"],
            )
        except openai.APIError as error:
            raise failure(getattr(error, "status_code", None), error) from error
        if usage := response.usage:
            cached = usage.input_tokens_details.cached_tokens if usage.input_tokens_details else 0
            self.count(read=usage.input_tokens, cached=cached, written=usage.output_tokens)
        if response.error:
            raise failure(500, RuntimeError(response.error.message))
        output = [item.to_dict() for item in response.output]
        self._items += output
        return {"output": output}

    def answer(self, results: Json) -> bool:
        self._items += results["input"]
        self.pictures += [it["output"] for it in results["input"] if it.get("type") == "computer_call_output"]
        return bool(results["input"])

    def blank(self, picture: Json) -> None:
        """A call's output has to be a picture."""
        picture["image_url"] = f"data:image/png;base64,{BLACK_PIXEL_PNG}"

    async def aclose(self) -> None:
        await self._client.close()
