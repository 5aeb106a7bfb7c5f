"""The async client. After a change here, scripts/generate-client makes the blocking one in _sync from it."""
