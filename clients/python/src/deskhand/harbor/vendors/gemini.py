"""Gemini's generateContent API."""

from google import genai
from google.genai import errors, types

from deskhand.harbor.vendors.conversation import Conversation, Json, Variables, failure

# This SDK has neither a time-out nor retries by default.
ANSWER_MS = 600_000
ATTEMPTS = 3


class Chat(Conversation):
    KEY_VARIABLE = "GEMINI_API_KEY"
    TOOL_QUERY = "environment"

    def begin(self, instruction: str, key: str, variables: Variables) -> None:
        options = types.HttpOptions(
            base_url=variables("GOOGLE_GEMINI_BASE_URL"),
            timeout=ANSWER_MS,
            retry_options=types.HttpRetryOptions(attempts=ATTEMPTS),
        )
        self._client = genai.Client(api_key=key, http_options=options)
        self._contents: list[Json] = [{"role": "user", "parts": [{"text": instruction}]}]

    async def ask(self) -> Json:
        config = types.GenerateContentConfig(tools=self.declared["tools"], max_output_tokens=self.max_tokens)
        contents: list[types.ContentUnionDict] = [types.Content.model_validate(it) for it in self._contents]
        try:
            response = await self._client.aio.models.generate_content(
                model=self.model, contents=contents, config=config
            )
        except errors.APIError as error:
            raise failure(error.code, error) from error
        except Exception as error:
            # It lets the exceptions of whichever HTTP library it found pass.
            raise failure(None, error) from error
        if usage := response.usage_metadata:
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            self.count(read=usage.prompt_token_count, cached=usage.cached_content_token_count, written=written)
        parts = [part.to_json_dict() for part in response.parts or []]
        self._contents.append({"role": "model", "parts": parts})
        return {"parts": parts}

    def answer(self, results: Json) -> bool:
        self._contents.append({"role": "user", "parts": results["parts"]})
        self.pictures += [part["function_response"] for part in results["parts"]]
        return bool(results["parts"])

    def blank(self, picture: Json) -> None:
        picture.pop("parts", None)

    async def aclose(self) -> None:
        await self._client.aio.aclose()
