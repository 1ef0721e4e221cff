// Prism's own entry point would bring in languages that we have no use for.
declare module "prismjs/components/prism-core" {
  import Prism from "prismjs";
  export default Prism;
}
