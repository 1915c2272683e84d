const STATUS = {
  unknownHost: 421,
  proxyNeedsLogins: 403,
  cleartext: 403,
  otherSite: 403,
  mayOnlyLook: 403,
  notFound: 404,
  badRequest: 400,
  noneTicked: 400,
  tooManyTraces: 429,
};

/** A request that the console turns down. The reason names its words. */
export class Refused extends Error {
  readonly status: number;

  constructor(readonly reason: keyof typeof STATUS) {
    super(reason);
    this.status = STATUS[reason];
  }
}
