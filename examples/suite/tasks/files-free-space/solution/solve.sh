#!/usr/bin/env bash
exec deskhand run /solution/steps.yaml
