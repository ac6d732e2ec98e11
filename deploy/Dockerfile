# From the repository's root: docker build -f deploy/Dockerfile -t cflab .
FROM python:3.11-slim-bookworm

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source/
RUN pip install --no-deps /source \
    && useradd --uid 1000 --create-home cflab \
    && install -d -o cflab -m 700 /data

USER cflab
WORKDIR /data
ENV CFLAB_DATA=/data
VOLUME /data
EXPOSE 8501
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8501/healthz', timeout=5)"]
CMD ["cflab", "serve", "--host", "0.0.0.0"]
