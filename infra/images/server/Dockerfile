# One image for all eight services. Its context is the repository.
ARG BASE=node:24-bookworm-slim

# Apart from the sources, so that only a change to these installs the packages again.
FROM ${BASE} AS manifests
COPY . /source
RUN mkdir /manifests && cd /source \
    && cp --parents .npmrc package*.json e2e/package.json infra/provision/package.json \
        libs/*/package.json services/*/package.json /manifests

FROM ${BASE} AS build
WORKDIR /source
COPY --from=manifests /manifests .
RUN npm ci --ignore-scripts --include=dev --cache /tmp/npm && rm -r /tmp/npm
COPY . .
RUN npm run build -- --exclude @sessionboxer/e2e \
    && node infra/provision/dist/packing/main.js && chmod -R a+rX,go-w dist

# The kit is laid out as in infra/provision/src/box/kit.ts. Its large parts seldom change.
FROM ${BASE} AS server
WORKDIR /opt/kit
COPY infra/kit agents
RUN cd agents && npm ci --ignore-scripts --cache /tmp/npm && rm -r /tmp/npm && chmod -R a+rX,go-w .
RUN mkdir -p node/bin node/lib && cp /usr/local/bin/node node/bin \
    && ldd /usr/local/bin/node | grep -o '/usr/local/[^ ]*' | xargs -r cp -L -t node/lib \
    && cat agents/package-lock.json node/bin/node | sha256sum > VERSION \
    && install -d -o 1000 -g 1000 /var/lib/sessionboxer /run/sessionboxer

COPY --from=build /source/dist /opt/server
COPY infra/images/server/bin /usr/local/bin
RUN cp -r /opt/server/services/box/dist box && mkdir guide && cp /opt/server/docs/*.md guide \
    && mkdir warm && for script in box/*.cjs; do \
         node --snapshot-blob "warm/$(basename "$script" .cjs).blob" --build-snapshot "$script" || exit; \
       done \
    && version=$(cat VERSION box/* guide/* | sha256sum | cut -c -12) && echo "$version" > VERSION \
    && chmod 755 /usr/local/bin/sessionboxer*

ENV SESSIONBOXER_HOME=/var/lib/sessionboxer \
    SESSIONBOXER_KIT_DIR=/opt/kit \
    SESSIONBOXER_MONITOR_ADDRESS=0.0.0.0:9464
USER 1000:1000
WORKDIR /
ENTRYPOINT ["sessionboxer"]
