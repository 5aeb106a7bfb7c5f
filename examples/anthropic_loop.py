"""Lets an Anthropic model drive deskhand. Usage: python anthropic_loop.py MODEL TASK

Needs `pip install anthropic`, ANTHROPIC_API_KEY and DESKHAND_TOKEN.
"""

import os
import sys
from typing import Any

import anthropic
import httpx2

MOST_TURNS = 50
KEPT_PICTURES = 10


def drop_old_pictures(messages: list[Any]) -> None:
    """A request may have 32 MB. Pictures go ten at a time, so that a cached prompt lasts."""
    results = [result for message in messages[2::2] for result in message["content"]]
    pictures = [block for result in results for block in result["content"] if block["type"] == "image"]
    for block in pictures[:-KEPT_PICTURES] if len(pictures) >= 2 * KEPT_PICTURES else []:
        block.clear()
        block.update(type="text", text="(An older picture.)")


model, task = sys.argv[1:]
deskhand = httpx2.Client(
    base_url=os.environ.get("DESKHAND_URL", "http://127.0.0.1:8722"),
    headers={"Authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"},
    timeout=900,  # A model may wait for minutes.
)
client = anthropic.Anthropic()
tools = deskhand.get("/v1/providers/anthropic").raise_for_status().json()["tools"]
messages: list[Any] = [{"role": "user", "content": task}]

for _ in range(MOST_TURNS):
    drop_old_pictures(messages)
    message = client.messages.create(model=model, max_tokens=4096, tools=tools, messages=messages)
    turn = {"content": [block.to_dict() for block in message.content]}
    results = deskhand.post("/v1/providers/anthropic", json=turn).raise_for_status().json()
    if not results["content"]:
        print(*(block.text for block in message.content if block.type == "text"))
        break
    messages += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results["content"]}]
else:
    sys.exit(f"Not done after {MOST_TURNS} turns.")
