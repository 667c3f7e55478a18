FROM node:26-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:26-trixie-slim
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/package.json /app/.env.example /app/
COPY --from=build /app/dist /app/dist
COPY --from=build /app/migrations /app/migrations
COPY --from=build /app/config /app/config
COPY --from=build /app/gate /app/gate
RUN ln -s /app/dist/looptrader.js /usr/local/bin/looptrader && install -d -o node -g node /bot /bot/data

# A published port cannot reach the container's loopback. Listening beyond it makes the page demand a token.
ENV NODE_ENV=production LOOPTRADER_WEB_HOST=0.0.0.0 LOOPTRADER_IN_DOCKER=yes
USER node
WORKDIR /bot
EXPOSE 8787
ENTRYPOINT ["looptrader"]
CMD ["run"]
