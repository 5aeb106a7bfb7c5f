# Copy to .github/workflows/. It takes two repository variables:
#   DESKHAND_IMAGE  an image that you built from docker/Dockerfile and pushed
#   DESKHAND_GIT    the git address of deskhand's repository
name: Desktop tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  desktop:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install the client
        env:
          REPOSITORY: ${{ vars.DESKHAND_GIT }}
        run: pip install "deskhand[pytest] @ git+$REPOSITORY#subdirectory=clients/python"

      - name: Start deskhand
        env:
          IMAGE: ${{ vars.DESKHAND_IMAGE }}
        run: |
          docker run --detach --name deskhand --publish 127.0.0.1:8722:8722 \
            --add-host host.docker.internal:host-gateway "$IMAGE"

      - name: Wait for the desktop
        run: docker exec deskhand deskhand doctor --wait 60

      - name: Run a step file
        env:
          NOTE: ${{ secrets.NOTE || 'hello' }}
        run: |
          mkdir -p deskhand-exports
          docker exec --interactive --env NOTE deskhand deskhand run - --export - \
            < examples/steps.yaml > deskhand-exports/steps.zip

      - name: Run pytest
        run: |
          DESKHAND_TOKEN=$(docker exec deskhand deskhand token)
          export DESKHAND_TOKEN
          pytest examples/pytest examples/web-app

      - name: Keep the exports
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: deskhand-exports
          path: deskhand-exports
