"""Lets an OpenAI model drive deskhand. Usage: python openai_loop.py MODEL TASK

Needs `pip install openai`, OPENAI_API_KEY and DESKHAND_TOKEN.
"""

import os
import sys

import httpx2
import openai

MOST_TURNS = 50

model, task = sys.argv[1:]
deskhand = httpx2.Client(
    base_url=os.environ.get("DESKHAND_URL", "http://127.0.0.1:8722"),
    headers={"Authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"},
    timeout=900,  # A model may wait for minutes.
)
client = openai.OpenAI()
declared = deskhand.get("/v1/providers/openai").raise_for_status().json()
options = {"model": model, "tools": declared["tools"], **declared["parameters"]}
response = client.responses.create(input=task, **options)

for _ in range(MOST_TURNS):
    turn = {"output": [item.to_dict() for item in response.output]}
    results = deskhand.post("/v1/providers/openai", json=turn).raise_for_status().json()
    error = results["deskhand"]["error"]
    if error and (checks := error["details"].get("safetyChecks")):
        if input(f"The model asks you to confirm {checks}. Go on? [y/N] ") != "y":
            sys.exit("Stopped.")
        results = deskhand.post("/v1/providers/openai", json={**turn, "acknowledge": True}).raise_for_status().json()
    if not results["input"]:
        print(response.output_text)
        break
    response = client.responses.create(input=results["input"], previous_response_id=response.id, **options)
else:
    sys.exit(f"Not done after {MOST_TURNS} turns.")
