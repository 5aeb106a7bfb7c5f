// Human checks, told by their structure and never by a page's words about them.

// Each one's name, what shows it, and the field that holds its answer.
const CAPTCHAS = [
  [
    "A reCAPTCHA",
    "iframe[src*='/recaptcha/'][src*='/anchor'], iframe[src*='/recaptcha/'][src*='/bframe'], div.g-recaptcha",
    "[name^='g-recaptcha-response']",
  ],
  ["An hCaptcha", "iframe[src*='hcaptcha'][src*='frame='], div.h-captcha", "[name='h-captcha-response']"],
  [
    "A Turnstile check",
    "iframe[src*='/challenge-platform/'], div.cf-turnstile, div:has(> [name='cf-turnstile-response'])",
    "[name='cf-turnstile-response']",
  ],
  [
    "A human check",
    "iframe:is([src*='arkoselabs'], [src*='funcaptcha'], [src*='captcha-delivery'], [title*='security challenge' i])," +
      "#px-captcha, .geetest_holder, .geetest_captcha, .frc-captcha, altcha-widget," +
      "form:has(input[name*='captcha' i]:not([type=hidden])) :is(img, canvas):is([src*='captcha' i], [id*='captcha' i], [alt*='captcha' i])",
    "[name='fc-token'], [name='geetest_validate'], [name='altcha']",
  ],
];
const PASSIVE = ".grecaptcha-badge, [data-size='invisible'], [src*='size=invisible'], [src*='checkbox-invisible']";
const ROBOT_QUESTION = /^(i[’']?m|i am) (not a robot|(a )?human)$|^(verify|confirm) (that )?you( are|[’']re) (a )?human$/i;
const SMALLEST_CAPTCHA = { width: 60, height: 12 };

function isOnShow(element) {
  const { width, height } = element.getBoundingClientRect();
  const isLargeEnough = width >= SMALLEST_CAPTCHA.width && height >= SMALLEST_CAPTCHA.height;
  return isLargeEnough && element.checkVisibility({ opacityProperty: true }) && presenceOf(element) === "inView";
}

function rootsIn(root) {
  const roots = [root];
  for (const element of root.querySelectorAll("*")) if (shadowOf(element)) roots.push(...rootsIn(shadowOf(element)));
  return roots;
}

// The name of one that shows and is not yet solved, and the frames to go on in.
api.captcha = () => {
  const roots = rootsIn(document);
  const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const isActive = (element) => !closest(element, PASSIVE) && isOnShow(element);
  const isUnsolved = (answer) => all(answer).length === 0 || all(answer).some((field) => !field.value);
  const known = CAPTCHAS.find(([, widget, answer]) => all(widget).some(isActive) && isUnsolved(answer));
  const asksIfRobot = (label) =>
    ROBOT_QUESTION.test(squeeze(label.textContent)) && label.control?.checked === false && isActive(label);
  const name = known?.[0] ?? (all("label").some(asksIfRobot) ? "A human check" : null);
  const isWidget = (frame) => CAPTCHAS.some(([, widget]) => closest(frame, widget));
  return [name, all("iframe, frame").filter((frame) => isActive(frame) && !isWidget(frame)).map(idOf)];
};
