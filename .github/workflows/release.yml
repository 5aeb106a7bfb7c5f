# A tag such as v1.2.3 publishes the image, for amd64 and arm64, and the Python package.
# CONTRIBUTING.md lists the variables and secrets, and the checks to run before tagging.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

concurrency: release

env:
  REGISTRY: ${{ vars.REGISTRY }}
  REGISTRY_USER: ${{ vars.REGISTRY_USER }}
  IMAGE_NAME: ${{ vars.IMAGE_NAME }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      version: ${{ steps.version.outputs.version }}
    steps:
      - uses: actions/checkout@v4
      - name: Check the variables and the tag
        id: version
        env:
          HAS_SECRETS: ${{ secrets.REGISTRY_PASSWORD != '' && secrets.PYPI_TOKEN != '' }}
        run: |
          : "${REGISTRY:?set this repository variable}" "${IMAGE_NAME:?set this repository variable}"
          : "${REGISTRY_USER:?set this repository variable}"
          if [ "$HAS_SECRETS" != true ]; then
            echo "Set the repository secrets REGISTRY_PASSWORD and PYPI_TOKEN." >&2
            exit 1
          fi
          for file in Cargo.toml clients/python/pyproject.toml; do
            version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$file")
            if [ "$GITHUB_REF_NAME" != "v$version" ]; then
              echo "The tag is $GITHUB_REF_NAME, but $file says $version." >&2
              exit 1
            fi
          done
          echo "version=$version" >> "$GITHUB_OUTPUT"

  build:
    needs: check
    strategy:
      matrix:
        # Each on its own processor, so that the tests run without emulation.
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      VERSION: ${{ needs.check.outputs.version }}
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          docker build --file docker/Dockerfile --platform "linux/$ARCH" --tag deskhand-release \
            --label "org.opencontainers.image.version=$VERSION" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - name: Test
        run: TEST_IMAGE=deskhand-release scripts/test-image
      - name: Push
        env:
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          printenv REGISTRY_PASSWORD | docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin
          docker tag deskhand-release "$REGISTRY/$IMAGE_NAME:$VERSION-$ARCH"
          docker push "$REGISTRY/$IMAGE_NAME:$VERSION-$ARCH"

  package:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - run: scripts/build-package dist
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: dist

  publish-image:
    needs: [check, build, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - name: Join the two images
        env:
          VERSION: ${{ needs.check.outputs.version }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          printenv REGISTRY_PASSWORD | docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin
          image=$REGISTRY/$IMAGE_NAME
          tags=(--tag "$image:$VERSION")
          # A pre-release, such as 1.2.3-rc.1, is not the latest.
          [[ $VERSION == *-* ]] || tags+=(--tag "$image:latest")
          docker buildx imagetools create "${tags[@]}" "$image:$VERSION-amd64" "$image:$VERSION-arm64"
          docker buildx imagetools inspect "$image:$VERSION"

  # Last, since an index never takes the same version twice.
  publish-package:
    needs: publish-image
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
          path: dist
      - name: Upload
        env:
          TWINE_USERNAME: __token__
          TWINE_PASSWORD: ${{ secrets.PYPI_TOKEN }}
          TWINE_REPOSITORY_URL: ${{ vars.PYPI_UPLOAD_URL }}
        run: pipx run twine upload --non-interactive dist/*
