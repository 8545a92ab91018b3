# The targets are `operator`, `package-agent`, `network-agent` and `dnsmasq`. See docs/reference/chart.md.
# BASE needs Node.js with npm, a shell, coreutils, tar, gzip and util-linux.
ARG BASE=docker.io/library/node:26-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
# The npm package comes built, and a clone is built here. The optional secret is for those who reach npm through a mirror.
RUN --mount=type=secret,id=npmrc \
    test -f dist/slipway.js || { \
    npm ci --userconfig /run/secrets/npmrc --include=dev --ignore-scripts --no-audit --no-fund --cache /tmp/npm \
    && node scripts/build.mjs \
    && rm -rf node_modules /tmp/npm; }

# Root, because it changes the host. It enters the host with `unshare` and makes its pipes with `mkfifo`.
FROM ${BASE} AS package-agent
RUN unshare --help | grep -q -e --root && mkfifo --version
COPY LICENSE /opt/slipway/
COPY --from=build /src/dist/THIRD-PARTY-LICENSES.txt /opt/slipway/
COPY --from=build /src/dist/package-agent.js /opt/slipway/package-agent.mjs
# A full path, since a package's `env` may set PATH for its own scripts.
ENTRYPOINT ["/usr/local/bin/node", "/opt/slipway/package-agent.mjs"]

# DHCP and TFTP for hosts that boot from the network. Only the chart's metal.dnsmasq uses it.
FROM ${BASE} AS dnsmasq
# A BASE without apt-get must bring both along.
RUN { command -v dnsmasq && test -d /usr/lib/ipxe; } || { apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends dnsmasq-base ipxe \
    && rm -rf /var/lib/apt/lists/*; }
ENTRYPOINT ["/usr/sbin/dnsmasq"]

# Root too. It runs the host's own programs through `chroot`, and brings only ethtool, which many hosts lack.
FROM ${BASE} AS network-agent
RUN chroot --version && flock --version
# A BASE without apt-get must bring it along.
RUN command -v ethtool || { apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ethtool \
    && rm -rf /var/lib/apt/lists/*; }
COPY LICENSE /opt/slipway/
COPY --from=build /src/dist/THIRD-PARTY-LICENSES.txt /opt/slipway/
COPY --from=build /src/dist/network-agent.js /opt/slipway/network-agent.mjs
ENTRYPOINT ["/usr/local/bin/node", "/opt/slipway/network-agent.mjs"]

FROM ${BASE} AS operator
# For BMCs that speak only IPMI. A BASE without apt-get must bring it along.
RUN command -v ipmitool || { apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ipmitool \
    && rm -rf /var/lib/apt/lists/*; }
COPY LICENSE package.json /opt/slipway/
COPY --from=build /src/dist /opt/slipway/dist
USER 65532:65532
# V8 would size its young generation by the memory limit: wasteful without one, and slow under a small one.
ENV NODE_OPTIONS=--max-semi-space-size=8
ENTRYPOINT ["/usr/local/bin/node", "/opt/slipway/dist/slipway.js"]
CMD ["operator"]
