# From the repository's root: docker build --file docker/Dockerfile --tag vqaforge .
FROM python:3.11-slim-bookworm

# No Chromium: its sandbox needs more than a container is allowed by default.
# No libgl1 or libglib2.0-0 by name: rapidocr takes the headless OpenCV, which links to neither.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        curl fonts-dejavu-core fonts-liberation fonts-noto-cjk fonts-noto-core wkhtmltopdf \
    && rm -rf /var/lib/apt/lists/*

# uv, because --torch-backend picks the CPU build of torch; pip would take CUDA's, of several GB.
RUN pip install --no-cache-dir uv==0.13.15 && python -m venv --without-pip /opt/venv
ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH

ARG EXTRAS=ray
RUN --mount=type=bind,target=/source,rw --mount=type=cache,target=/var/cache/uv \
    cd /source \
    && uv pip install --cache-dir /var/cache/uv --link-mode copy --compile-bytecode --refresh-package vqaforge \
        --torch-backend cpu --constraint constraints.txt ".[$EXTRAS]"

# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --create-home --uid 1000 vqaforge \
    && install -d -o vqaforge -g vqaforge /data /data/models /data/work /schedule
COPY --chown=vqaforge:vqaforge src/vqaforge/data/sample /schedule/sample

ENV VQAFORGE_STORE=/data/work/store \
    VQAFORGE_WORK=/data/work \
    HF_HOME=/data/models \
    DO_NOT_TRACK=1 \
    PYTHONUNBUFFERED=1
USER 1000:1000
WORKDIR /data/work
CMD ["vqaforge", "--help"]
