"""Lets a Gemini model drive deskhand. Usage: python gemini_loop.py MODEL TASK

Needs `pip install google-genai`, GEMINI_API_KEY and DESKHAND_TOKEN.
"""

import os
import sys

import httpx2
from google import genai
from google.genai import types

MOST_TURNS = 50

model, task = sys.argv[1:]
deskhand = httpx2.Client(
    base_url=os.environ.get("DESKHAND_URL", "http://127.0.0.1:8722"),
    headers={"Authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"},
    timeout=900,  # A model may wait for minutes.
)
client = genai.Client()
tools = deskhand.get("/v1/providers/gemini").raise_for_status().json()["tools"]
chat = client.chats.create(model=model, config=types.GenerateContentConfig(tools=tools))
response = chat.send_message(task)

for _ in range(MOST_TURNS):
    turn = {"parts": [part.to_json_dict() for part in response.parts or []]}
    results = deskhand.post("/v1/providers/gemini", json=turn).raise_for_status().json()
    error = results["deskhand"]["error"]
    if error and "blocked" in error["details"]:
        sys.exit(error["message"])
    if error and (checks := error["details"].get("safetyChecks")):
        if input(f"The model asks you to confirm {checks}. Go on? [y/N] ") != "y":
            sys.exit("Stopped.")
        results = deskhand.post("/v1/providers/gemini", json={**turn, "acknowledge": True}).raise_for_status().json()
    if not results["parts"]:
        print(response.text)
        break
    response = chat.send_message([types.Part.model_validate(part) for part in results["parts"]])
else:
    sys.exit(f"Not done after {MOST_TURNS} turns.")
