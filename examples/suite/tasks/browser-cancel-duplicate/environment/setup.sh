#!/usr/bin/env bash
set -euo pipefail
back_office.py
