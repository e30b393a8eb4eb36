# Where no registry can be reached, set-up makes a Debian base locally and passes it here.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        --option Dpkg::Options::=--force-unsafe-io \
        build-essential ca-certificates curl gh git less nodejs npm procps \
        python3 python3-pip python3-venv ripgrep sudo \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*

# A box has no network, so `sudo apt-get` works only if sudo keeps the proxy variables.
RUN groupadd --gid 1000 agent \
    && useradd --uid 1000 --gid 1000 --create-home --shell /bin/bash agent \
    && install --directory --owner agent --group agent /workspace \
    && printf '%s\n' \
        'Defaults !fqdn' \
        'Defaults env_keep += "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY"' \
        'agent ALL=(ALL:ALL) NOPASSWD: ALL' > /etc/sudoers.d/agent \
    && chmod 0440 /etc/sudoers.d/agent \
    && visudo --check --quiet

# Debian's guard against `pip install` protects a system that here is the agent's to change.
RUN printf '[global]\nbreak-system-packages = true\n' > /etc/pip.conf

ENV LANG=C.UTF-8
USER agent
WORKDIR /workspace
CMD ["bash"]
