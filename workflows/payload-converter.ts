import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/common';

/** Input that cannot be decoded would fail its workflow task for ever. As a value, it is refused like any bad input. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      return defaultPayloadConverter.fromPayload<T>(payload);
    } catch {
      return { 'input that is not JSON': true } as T;
    }
  },
};
