ARG REGISTRY_PREFIX=
ARG NODE_IMAGE=${REGISTRY_PREFIX}library/node:24.14.1-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# Files keep their modes from the checkout, where a strict umask would hide them from the image's user.
RUN npm run build && npm prune --omit=dev --ignore-scripts && chmod -R a+rX package.json LICENSE dist

FROM ${NODE_IMAGE}
# Temporal's native worker trusts the system's authorities, and the slim image has none.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package.json /app/LICENSE /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN ln -s /app/dist/client/main.js /usr/local/bin/kdflow
ENV NODE_ENV=production KDFLOW_CONFIG=/etc/kdflow/kdflow.yaml
# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
HEALTHCHECK --interval=30s --timeout=25s --start-period=30s CMD ["kdflow", "health"]
ENTRYPOINT ["kdflow"]
CMD ["worker"]
