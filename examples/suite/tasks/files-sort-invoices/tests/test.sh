#!/usr/bin/env bash
judge.py /tests ~/.outcome >/logs/verifier/reward.txt
