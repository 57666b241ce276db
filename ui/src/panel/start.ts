import { mount } from "svelte";
import "../lib/base.css";
import { ignoreRepeatedClicks } from "../lib/clicks";
import Panel from "./Panel.svelte";

ignoreRepeatedClicks();
mount(Panel, { target: document.body });
