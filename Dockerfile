# One image for the service and for agents. Build an agent's with --build-arg EXTRAS='[train]'.
# BASE can be any Debian-like image that has Python 3.11 or newer, with venv.
ARG BASE=docker.io/library/python:3.11-slim

FROM ${BASE} AS build
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE hatch_build.py mkdocs.yml ./
COPY deploy deploy
COPY docs docs
COPY service service
COPY migrations migrations
COPY openapi/rackweave_client openapi/rackweave_client
RUN python3 -m venv /opt/rackweave \
    && /opt/rackweave/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS}"

FROM ${BASE}
RUN useradd --uid 10001 --create-home rackweave \
    && install -d -o rackweave -g rackweave -m 700 /var/lib/rackweave /var/lib/rackweave/job-files
COPY --from=build /opt/rackweave /opt/rackweave
COPY deploy/demo-agent /usr/local/bin/demo-agent
ENV PATH=/opt/rackweave/bin:$PATH RACKWEAVE_DATA_DIR=/var/lib/rackweave
USER 10001
EXPOSE 8700
CMD ["rackweave", "serve", "--host", "0.0.0.0"]
