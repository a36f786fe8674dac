FROM python:3.12-slim AS build
RUN python -m venv /opt/gofer
COPY . /src
RUN /opt/gofer/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

FROM python:3.12-slim
COPY --from=build /opt/gofer /opt/gofer
RUN useradd --uid 10001 --create-home gofer && install -d -o gofer -m 700 /data
ENV PATH=/opt/gofer/bin:$PATH GOFER_HOME=/data GOFER_LOG_FORMAT=json
USER 10001
WORKDIR /home/gofer
EXPOSE 8001
# A server, a worker and an executor all answer this, if they are given port 8001.
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8001, timeout=5); c.request('GET', '/api/v1/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["gofer"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8001"]
